#include "cli/commands.hpp"
#include "install/requests.hpp"
#include "selection/lock_file.hpp"

namespace cudaenv::cli {

struct Lock : Command {
  void add_options(CLI::App& app) {
    add_shared(app, {from_option, mirror_option, profile_option, gpu_option, python_option});
  }

  void run() const {
    const fs::path pin = nearest_pin();
    if (pin.empty())
      throw bad_input("there is no .cuda-version here or above", "`cudaenv local VERSION` writes one");
    Strings locked;
    const InstallContext context = install_context(places.required_root());
    for (const auto& recipe : lock_pin(pin, context, {source, profile, python()}))
      locked.push_back(install::title_of(recipe) + " from " + recipe.source);
    print("Locked {} for {} in {}", join(locked, ", "), selection::host_platform(),
          places.show(selection::lock_beside(pin)));
  }
};

const CommandInfo lock_command = command<Lock>(
    "lock", "Record the exact packages for this project's pin in cudaenv.lock", "cudaenv lock --from conda");

}  // namespace cudaenv::cli
