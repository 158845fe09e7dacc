#include "setup/shims.hpp"

#include <array>

#include "base/places.hpp"
#include "base/writing.hpp"

namespace cudaenv::setup {

constexpr const char* shim_mark = ".shim-for";
constexpr const char* launcher = ".launcher";
constexpr std::array tools{"nvcc",      "ptxas",    "nvlink",  "fatbinary", "cudafe++", "bin2c",
                           "cuobjdump", "nvdisasm", "nvprune", "cu++filt",  "cuda-gdb", "compute-sanitizer"};

void write_shims(const fs::path& folder) {
  if (contains(folder.string(), ":"))
    throw bad_input(folder.string() + " has a colon, so it cannot go on PATH", "give another folder");
  for (const char* tool : tools) {
    if (is_present(folder / tool) && link_target(folder / tool) != launcher)
      throw Error(fmt::format("{} is not a shim, and nothing was written", folder / tool),
                  "choose another folder");
  }
  make_folders(folder);
  write_atomically(folder / launcher,
                   read_or_empty(helper_program("cudaenv-launcher"), std::size_t{64} << 20U), 0777);
  write_atomically(folder / shim_mark, this_program().string());
  for (const char* tool : tools) replace_link(launcher, folder / tool);
}

void remove_shims(const fs::path& folder) {
  for (const char* tool : tools) {
    if (link_target(folder / tool) == launcher) remove_tree(folder / tool);
  }
  for (const char* file : {launcher, shim_mark}) remove_tree(folder / file);
}

bool is_shim(const fs::path& program) { return is_file(real_path(program).parent_path() / shim_mark); }

}  // namespace cudaenv::setup
