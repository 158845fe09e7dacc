// Debian's and Ubuntu's nvidia-cuda-toolkit, spread over /usr.

#include "toolkit/catalogue.hpp"
#include "toolkit/layouts.hpp"

namespace cudaenv::toolkit {

std::vector<Found> find_debian(const fs::path& usr) {
  if (name_of(usr) != "usr") return {};
  const fs::path compiler = usr / "lib/nvidia-cuda-toolkit";
  Found found{.kind = Kind::distro};
  Contents& contents = found.contents;
  // apt's cuDNN and NCCL share these folders, but are add-ons of their own. A link out of the folder
  // was made by hand, and leads to some other install.
  for (const fs::path& folder : library_folders(usr)) {
    contents.add_folder("lib", folder, [&](std::string_view name) {
      return is_nvidia_library(name) && addon_owning(name).empty() &&
             is_within(real_path(folder / std::string(name)), folder);
    });
  }
  if (contents.soname("libcudart").empty() && !is_file(compiler / "bin/nvcc")) return {};

  for (const fs::path& folder : library_folders(usr)) {
    contents.add_folder("lib/stubs", folder / "stubs");
  }
  contents.add_folder("include", usr / "include", [](std::string_view name) {
    return is_nvidia_header(name) && addon_owning(name).empty();
  });
  // The profile and /usr/bin/nvcc, a script, both lead back to /usr. A view writes its own profile.
  contents.add_folder("bin", compiler / "bin", [](std::string_view name) {
    return is_nvidia_tool(name) && !is_one_of(name, {"nvcc.profile", "cicc"});
  });
  contents.add_folder("bin", usr / "bin", [](std::string_view name) {
    return is_nvidia_tool(name) && !name.starts_with("nvcc");
  });
  contents.add_folder("nvvm/bin", compiler / "bin", [](std::string_view name) { return name == "cicc"; });
  contents.add_folder("nvvm/libdevice",
                      first_existing(usr / "lib", {"nvidia-cuda-toolkit/libdevice", "cuda/nvvm/libdevice"}));
  const Version label =
      Version::leading(after(read_or_empty(usr / "lib/cuda/version.txt", 4096), "CUDA Version "));
  if (!label.empty()) found.declared["cuda"] = label;
  return {std::move(found)};
}

}  // namespace cudaenv::toolkit
