#include "cli/hook_reply.hpp"

#include "activation/switching.hpp"
#include "base/writing.hpp"
#include "selection/lock_file.hpp"
#include "selection/pin.hpp"

namespace cudaenv::cli {

HookReply::HookReply(const Context& context) : context_(context), call_(context.hook.value_or(HookCall())) {
  for (const registry::Store& store : {context.registry.user(), context.registry.site()}) {
    if (!is_folder(store.folder()) && store.folder() == context.places.site) {
      watches_.add(store.folder());
      continue;
    }
    for (const fs::path& file : {store.registry_file(), store.default_file(), store.settings_file()})
      watches_.add(file);
  }
  if (const fs::path pin = selection::find_pin(selection::shell_folder(context.environment)); !pin.empty()) {
    watches_.add(pin);
    watches_.add(selection::lock_beside(pin));
  }
}

void HookReply::watch(const std::optional<python::Python>& python, const Paths& more) {
  for (const fs::path& path : more) watches_.add(path);
  if (!python) return;
  for (const fs::path& path : python->site_folders) watches_.add(path);
  for (const fs::path& path : python->settings) watches_.add(path);
  follows_pyenv_ = !python->settings.empty();
}

void HookReply::remember(std::string_view name, std::string_view value) {
  code_ += dialect::assign(call_.shell, name, value);
}

void HookReply::send(const Environment& target) {
  dialect::Change change = dialect::difference(context_.environment, target);
  if (const auto saved = change.extract(activation::saved_path_variable)) {
    // Only fish's activate script exports it.
    code_ += call_.shell == dialect::Shell::fish
                 ? dialect::render(call_.shell, {{saved.key(), saved.mapped()}})
                 : dialect::assign(call_.shell, saved.key(), saved.mapped().value_or(""));
  }
  Strings present;
  Strings stamps;
  Strings absent;
  bool changed_this_second = false;
  for (const auto& [path, stamp] : watches_.stamps(context_.places)) {
    if (call_.shell == dialect::Shell::tcsh && contains(path + stamp, "\n")) continue;
    (stamp.empty() ? absent : present).push_back(path);
    if (!stamp.empty()) stamps.push_back(stamp);
    changed_this_second = changed_this_second || modified_at(path) / 1'000'000'000 == started_;
  }
  code_ += dialect::assign_list(call_.shell, "_cudaenv_watched", present) +
           dialect::assign_list(call_.shell, "_cudaenv_stamps", stamps) +
           dialect::assign_list(call_.shell, "_cudaenv_absent", absent);
  call_.memory.note(target);
  remember("_cudaenv_memory", call_.memory.encode());
  remember("_cudaenv_pyenv", follows_pyenv_ ? "1" : "");
  // tcsh and bash 4 see whole seconds, and would miss another change within this one.
  remember("_cudaenv_unsure", changed_this_second ? "1" : "");
  if (!write_descriptor(call_.code_descriptor, dialect::render(call_.shell, change) + code_))
    throw system_error("answer", "the shell's hook");
}

}  // namespace cudaenv::cli
