#include "cli/hook.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "activation/switching.hpp"
#include "base/writing.hpp"
#include "cli/describing.hpp"
#include "selection/lock_file.hpp"

namespace cudaenv::cli {
namespace {

/// Tells of a pin that the shell's own choice overrides.
Strings overridden_pin(const SwitchPlan& plan, const Context& context) {
  const fs::path pin = plan.choice.origin == Origin::shell ? context.nearest_pin() : fs::path();
  if (pin.empty()) return {};
  try {
    const Request pinned = selection::read_pin(pin);
    const bool agrees = pinned.type == Request::Type::version || pinned.type == Request::Type::name
                            ? plan.selection && matches(pinned, plan.selection->toolkit())
                            : pinned.type == plan.choice.request.type;
    if (agrees) return {};
    return {fmt::format("{} asks for {}, but this shell chose {}; `cudaenv use --unset` follows the file",
                        context.places.show(pin), pinned.text(),
                        plan.selection ? plan.selection->toolkit().release.string() : "system")};
  } catch (const Error& error) {
    return {error.one_line()};
  }
}

int follow_the_prompt(Context& context, const HookCall& call, bool is_first) {
  HookReply reply(context);
  const Places& places = context.places;
  const Environment environment = call.memory.without_restored(context.environment);
  const auto python = python::first_python(environment);
  Environment target = activation::undo_switch(environment);
  Strings messages;
  if (activation::has_damaged_record(environment))
    messages = {"CUDAENV_UNDO was damaged, so some of the last switch may be left; a new shell starts clean"};
  try {
    const activation::SwitchOptions options{.python = python, .scanning = Scanning::never};
    const SwitchPlan plan = plan_switch(options, environment, places, context.registry);
    // A new shell's rc files may have put things in front, so there the switch is always made afresh.
    const bool is_same = !is_first && activation::is_switched_to(environment, plan.activation.exports);
    const Strings lost = activation::lost_parts_of_switch(environment);
    // With PATH among them it was a tool such as direnv. Otherwise the user may wonder where they came from.
    if (is_same && !lost.empty() && !includes(lost, "PATH"))
      warn("set {} again; {}", join(lost, ", "),
           includes(lost, "LD_LIBRARY_PATH") ? "`cudaenv use REQUEST --libs none` leaves the libraries alone"
                                             : "`cudaenv use system` turns the switch off");
    target = is_same && lost.empty() ? environment : plan.switched(info(call.shell).drops_repeats);
    append(messages, plan.activation.warnings);
    // With no selection, no change to Python or to a toolkit matters.
    if (plan.selection) {
      reply.watch(python, plan.activation.watched);
      if (!is_first && environment.get("CUDA_HOME") != target.get("CUDA_HOME"))
        warn(sourced_headline(plan, places));
      // Outside `auto`, a selection explains itself only when it is not the locked one.
      if (!plan.selection->reason.empty() && plan.choice.request.type != Request::Type::automatic)
        messages.push_back(plan.selection->reason);
      append(messages, module_warnings(plan));
    }
    append(messages, overridden_pin(plan, context));
  } catch (const Error& error) {
    reply.watch(python, {});
    messages = {error.one_line()};
  }
  const std::string said = digest(join(messages, "\n"));
  if (said != call.already_said) warn_of_each(messages);
  reply.remember("_cudaenv_said", said);
  reply.send(target);
  return exit_done;
}

/// Code goes to descriptor 3, which leaves stdout for results. For a shell that can capture only stdout,
/// the results go to stderr.
int run_for_the_shell(Context& context, HookCall& call, const Strings& command) {
  const bool only_stdout = info(call.shell).reads_only_stdout;
  call.code_descriptor = only_stdout ? ::dup(STDOUT_FILENO) : 3;
  if (only_stdout) ::dup2(STDERR_FILENO, STDOUT_FILENO);
  ::fcntl(call.code_descriptor, F_SETFD, FD_CLOEXEC);
  const int status = run_command_line(context, command);
  if (only_stdout)
    write_descriptor(call.code_descriptor, assign(call.shell, "_cudaenv_status", std::to_string(status)));
  return status;
}

}  // namespace

int run_hook(Context& context, const Strings& words) {
  const std::optional<dialect::Shell> shell = dialect::shell_named(words.empty() ? "" : words[0]);
  if (!shell)
    throw bad_input("`hook` is for the code that `cudaenv init` prints", "see `cudaenv init --help`");
  const auto divider = std::ranges::find(words, "--");
  std::map<std::string, std::string> given;
  for (auto word = words.begin() + 1; word != divider; ++word)
    given.emplace(before(*word, "="), after(*word, "="));
  if (!given["saved"].empty()) context.environment.set(activation::saved_path_variable, given["saved"]);
  context.hook = {*shell, given["previous"], given["said"], activation::ShellMemory::decode(given["memory"])};
  if (divider != words.end()) return run_for_the_shell(context, *context.hook, {divider + 1, words.end()});
  return follow_the_prompt(context, *context.hook, !given["first"].empty());
}

HookReply::HookReply(const Context& context)
    : start_(context.environment), places_(context.places), call_(*context.hook) {
  for (const registry::Store& store : {context.registry.user(), context.registry.site()}) {
    const bool is_absent_site = store.folder() == places_.site && !is_folder(store.folder());
    watch({}, is_absent_site ? Paths{store.folder()}
                             : Paths{store.registry_file(), store.default_file(), store.settings_file()});
  }
  if (const fs::path pin = context.nearest_pin(); !pin.empty()) watch({}, {pin, selection::lock_beside(pin)});
}

void HookReply::watch(const std::optional<Python>& python, const Paths& more) {
  for (const fs::path& path : more) watches_.add(path);
  if (!python) return;
  for (const fs::path& path : python->site_folders) watches_.add(path);
  for (const fs::path& path : python->settings) watches_.add(path);
  follows_pyenv_ = !python->settings.empty();
}

void HookReply::send(const Environment& target) {
  const dialect::ShellInfo& shell = info(call_.shell);
  dialect::Change change = dialect::difference(start_, target);
  if (!shell.exports_saved_path) {
    if (const auto saved = change.extract(activation::saved_path_variable))
      remember(saved.key(), saved.mapped().value_or(""));
  }
  Strings present;
  Strings stamps;
  Strings absent;
  bool changed_this_second = false;
  for (const auto& [path, stamp] : watches_.stamps(places_)) {
    if (shell.refuses_newlines && contains(path + stamp, "\n")) continue;
    (stamp.empty() ? absent : present).push_back(path);
    if (!stamp.empty()) stamps.push_back(stamp);
    changed_this_second = changed_this_second || modified_at(path) / 1'000'000'000 == started_;
  }
  code_ += assign_list(call_.shell, "_cudaenv_watched", present) +
           assign_list(call_.shell, "_cudaenv_stamps", stamps) +
           assign_list(call_.shell, "_cudaenv_absent", absent);
  call_.memory.note(target);
  remember("_cudaenv_memory", call_.memory.encode());
  remember("_cudaenv_pyenv", follows_pyenv_ ? "1" : "");
  // Some shells see whole seconds, and would miss another change within this one.
  remember("_cudaenv_unsure", changed_this_second ? "1" : "");
  if (!write_descriptor(call_.code_descriptor, render(call_.shell, change) + code_))
    throw system_error("answer", "the shell's hook");
}

}  // namespace cudaenv::cli
