#include "setup/kernel.hpp"
#include "cli/commands.hpp"

namespace cudaenv::cli {

struct Kernel : Command {
  std::string name;

  void add_options(CLI::App& app) {
    app.add_option("--name", name, "Jupyter's name for it")->option_text("NAME");
    add_shared(app, {request_operand, libs_option, python_option, json_flag});
  }

  void run() const {
    const activation::SwitchOptions options = switch_options(Depth::activate);
    const setup::Kernel kernel = setup::write_kernel(name, options, environment, places);
    json ? print_json({{"name", kernel.name}, {"path", kernel.file.string()}})
         : print("Registered the kernel {} as \"{}\" in {}", kernel.name, kernel.title,
                 places.show(kernel.file.parent_path()));
    const auto has_ipykernel = [](const fs::path& folder) { return is_folder(folder / "ipykernel"); };
    if (std::ranges::none_of(options.python->site_folders, has_ipykernel))
      warn("it needs ipykernel: {} -m pip install ipykernel",
           dialect::quote_if_needed(options.python->interpreter.string()));
  }
};

const CommandInfo kernel_command = command<Kernel>(
    "kernel", "Register a Jupyter kernel that starts under a toolkit", "cudaenv kernel 12.4 --python .venv");

}  // namespace cudaenv::cli
