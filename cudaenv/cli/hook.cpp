// cudaenv hook SHELL [KEY=VALUE...] [-- use ARGUMENT...]
//
// Unknown keys are passed over, so that a shell's hook and the program may be of different releases.

#include <fcntl.h>
#include <unistd.h>

#include "activation/switching.hpp"
#include "base/writing.hpp"
#include "cli/describing.hpp"
#include "cli/hook_reply.hpp"
#include "cli/table.hpp"
#include "selection/pin.hpp"

namespace cudaenv::cli {
namespace {

/// Tells of a pin that the shell's own choice overrides.
std::string overridden_pin(const Context& context, const SwitchPlan& plan) {
  const fs::path pin = plan.choice.origin == selection::Origin::shell
                           ? selection::find_pin(selection::shell_folder(context.environment))
                           : fs::path();
  if (pin.empty()) return {};
  try {
    const selection::Request pinned = selection::read_pin(pin);
    const bool agrees =
        pinned.type == selection::Request::Type::version || pinned.type == selection::Request::Type::name
            ? plan.selection && selection::matches(pinned, plan.selection->toolkit())
            : pinned.type == plan.choice.request.type;
    if (agrees) return {};
    return fmt::format("{} asks for {}, but this shell chose {}; `cudaenv use --unset` follows the file",
                       context.places.show(pin), pinned.text(),
                       plan.selection ? plan.selection->toolkit().release.string() : "system");
  } catch (const Error& error) {
    return error.one_line();
  }
}

int follow_the_prompt(Context& context, const HookCall& call, bool is_first) {
  HookReply reply(context);
  const Environment environment = call.memory.without_restored(context.environment);
  Environment target = activation::undo_switch(environment);
  Strings messages;
  if (activation::has_damaged_record(environment))
    messages.emplace_back(
        "CUDAENV_UNDO was damaged, so some of the last switch may be left; a new shell starts clean");
  try {
    Context mended = context;
    mended.environment = environment;
    const SwitchPlan plan = SwitchPlan::prepare(mended, {}, selection::Scanning::never);
    // With no selection, no change to Python or to a toolkit matters.
    if (plan.selection) reply.watch(plan.python, plan.activation.watched);
    // A new shell's rc files may have put things in front, so there the switch is always made afresh.
    const bool is_same = !is_first && activation::is_switched_to(environment, plan.activation.exports);
    const Strings lost = activation::lost_parts_of_switch(environment);
    const bool holds = is_same && lost.empty();
    // With PATH among them it was a tool such as direnv. Otherwise the user may wonder where they came from.
    if (is_same && !holds && !includes(lost, "PATH")) {
      context.console.warn(fmt::format("set {} again; {}", join(lost, ", "),
                                       includes(lost, "LD_LIBRARY_PATH")
                                           ? "`cudaenv use REQUEST --libs none` leaves the libraries alone"
                                           : "`cudaenv use system` turns the switch off"));
    }
    target = holds ? environment : plan.switched(call.shell == dialect::Shell::zsh);
    if (plan.selection && !is_first && environment.get("CUDA_HOME") != target.get("CUDA_HOME")) {
      context.console.warn(headline(plan.selection->toolkit(), context.places) +
                           plan.choice.source(context.places));
    }
    append(messages, plan.activation.warnings);
    // Outside `auto`, a selection explains itself only when it is not the locked one.
    if (plan.selection && !plan.selection->reason.empty() &&
        plan.choice.request.type != selection::Request::Type::automatic)
      messages.push_back(plan.selection->reason);
    if (plan.selection) append(messages, module_warnings(plan));
    if (const std::string conflict = overridden_pin(context, plan); !conflict.empty())
      messages.push_back(conflict);
  } catch (const Error& error) {
    reply.watch(python::first_python(environment), {});
    messages = {error.one_line()};
  }
  const std::string said = digest(join(messages, "\n"));
  for (const std::string& message : said == call.already_said ? Strings() : messages)
    context.console.warn(message);
  reply.remember("_cudaenv_said", said);
  reply.send(target);
  return exit_done;
}

/// Code goes to descriptor 3, which leaves stdout for results. tcsh can only capture stdout, so there
/// the results go to stderr.
int run_for_the_shell(Context& context, HookCall call, const Strings& command) {
  call.code_descriptor = 3;
  if (call.shell == dialect::Shell::tcsh) {
    call.code_descriptor = ::dup(STDOUT_FILENO);
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
  }
  ::fcntl(call.code_descriptor, F_SETFD, FD_CLOEXEC);
  context.hook = call;
  const int status = dispatch(context, command);
  if (call.shell == dialect::Shell::tcsh)
    write_descriptor(call.code_descriptor,
                     dialect::assign(call.shell, "_cudaenv_status", std::to_string(status)));
  return status;
}

}  // namespace

int run_hook(Context& context, const Strings& words) {
  const std::optional<dialect::Shell> shell = words.empty() ? std::nullopt : dialect::shell_named(words[0]);
  if (!shell)
    throw bad_input("`hook` is for the code that `cudaenv init` prints", "see `cudaenv init --help`");
  const auto divider = std::ranges::find(words, "--");
  std::map<std::string, std::string> given;
  for (auto word = words.begin() + 1; word != divider; ++word)
    given.emplace(before(*word, "="), after(*word, "="));
  if (!given["saved"].empty()) context.environment.set(activation::saved_path_variable, given["saved"]);

  const HookCall call{.shell = *shell,
                      .previous_request = given["previous"],
                      .already_said = given["said"],
                      .memory = activation::ShellMemory::decode(given["memory"])};
  if (divider != words.end()) return run_for_the_shell(context, call, {divider + 1, words.end()});
  context.hook = call;
  return follow_the_prompt(context, call, !given["first"].empty());
}

}  // namespace cudaenv::cli
