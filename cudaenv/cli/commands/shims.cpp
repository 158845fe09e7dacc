#include <array>

#include "base/writing.hpp"
#include "cli/commands.hpp"
#include "cli/switch_plan.hpp"
#include "cli/table.hpp"

namespace cudaenv::cli {
namespace {

constexpr const char* shim_mark = ".shim-for";
constexpr const char* launcher_name = ".launcher";
constexpr std::array tools{"nvcc",      "ptxas",    "nvlink",  "fatbinary", "cudafe++", "bin2c",
                           "cuobjdump", "nvdisasm", "nvprune", "cu++filt",  "cuda-gdb", "compute-sanitizer"};

int run_shims(Context& context, const Arguments& arguments) {
  const fs::path folder = arguments.operands.empty()
                              ? context.places.required_root() / "shims" / host_processor()
                              : absolute_path(arguments.operands[0]);
  const auto is_shim = [&](const char* tool) { return link_target(folder / tool) == launcher_name; };
  if (arguments.has("remove")) {
    for (const char* tool : tools) {
      if (is_shim(tool)) remove_tree(folder / tool);
    }
    for (const char* file : {launcher_name, shim_mark}) remove_tree(folder / file);
    return exit_done;
  }
  if (contains(folder.string(), ":"))
    throw bad_input(fmt::format("{} has a colon, so it cannot go on PATH", folder), "give another folder");
  for (const char* tool : tools) {
    if (is_present(folder / tool) && !is_shim(tool))
      throw Error(fmt::format("{} is not a shim, and nothing was written", folder / tool),
                  "choose another folder");
  }
  make_folders(folder);
  write_atomically(folder / launcher_name,
                   read_or_empty(helper_program("cudaenv-launcher"), std::size_t{64} << 20U), 0777);
  write_atomically(folder / shim_mark, this_program().string());
  for (const char* tool : tools) replace_link(launcher_name, folder / tool);
  if (arguments.has("json")) {
    context.console.print_json(Value::table({{"path", folder.string()}}));
  } else {
    context.console.write(folder.string() + '\n');
  }
  return exit_done;
}

}  // namespace

/// cudaenv launch LAUNCHER TOOL [ARGUMENT...]
int run_launch(Context& context, const Strings& words) {
  if (words.size() < 2) throw bad_input("`launch` is for the launchers that `cudaenv shims` makes");
  const SwitchPlan plan = SwitchPlan::prepare(context, {});
  const Environment environment = plan.switched();
  const std::string tool = name_of(words[1]);
  Paths folders = plan.selection ? Paths{plan.activation.home / "bin"} : environment.folders("PATH");
  std::erase_if(folders, [&](const fs::path& folder) {
    return !is_program(folder / tool) || is_file(real_path(folder / tool).parent_path() / shim_mark);
  });
  if (folders.empty()) {
    throw Error(
        plan.selection ? fmt::format("{}{} has no {}", plan.selection->toolkit().name,
                                     plan.choice.source(context.places), tool)
                       : fmt::format("no CUDA is selected here, and there is no other {} on PATH", tool),
        "`cudaenv local VERSION` or `cudaenv global VERSION` chooses a toolkit", Error::Kind::not_found);
  }
  Strings command(words.begin() + 1, words.end());
  command[0] = (folders[0] / tool).string();
  become(command, environment);
}

Command shims_command() {
  return {.name = "shims",
          .operands = "[DIR]",
          .summary = "Make a folder of nvcc launchers that follow the pin at each call",
          .options = {{"remove", "", "delete them again"}, json_option()},
          .completes = Completes::folders,
          .most_operands = 1,
          .run = run_shims};
}

}  // namespace cudaenv::cli
