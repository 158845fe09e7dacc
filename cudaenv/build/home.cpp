#include "build/home.hpp"

#include "base/embedded.hpp"
#include "base/writing.hpp"
#include "build/compile_plan.hpp"
#include "build/cures.hpp"
#include "build/driver_stub.hpp"
#include "loader/search.hpp"
#include "toolkit/catalogue.hpp"
#include "view/links.hpp"
#include "view/toolkit_view.hpp"

namespace cudaenv::build {
namespace {

/// Raise this when `Home::make` fills the folder differently.
constexpr int home_design = 1;

/// The real compiler behind each launcher.
std::map<std::string, fs::path> compilers_to_wrap(const Plan& plan) {
  const Environment environment = plan.switching.switched();
  std::map<std::string, fs::path> compilers{{"nvcc", plan.switching.activation.home / "bin/nvcc"}};
  const bool has_own = !environment.find_program("g++").empty();
  for (const std::string& name :
       words(replace_all("cc gcc c++ g++ {}-linux-gnu-gcc {}-linux-gnu-g++", "{}", host_processor()))) {
    fs::path real = environment.find_program(name);
    if (!has_own && plan.host_compiler)
      real = name.ends_with("++") ? plan.host_compiler->cxx_driver() : plan.host_compiler->c_driver();
    if (!real.empty()) compilers[name] = real;
  }
  for (const char* variable : {"CC", "CXX"}) {
    const fs::path named = environment.find_program(environment.get(variable));
    if (!named.empty()) compilers[name_of(named)] = named;
  }
  return compilers;
}

/// What the wheels have of the libraries that the toolkit lacks altogether.
toolkit::Contents lacking_from_toolkit(const Plan& plan) {
  const fs::path& toolkit = plan.switching.activation.home;
  toolkit::Contents lacking;
  lacking.take(plan.borrowed, [&](std::string_view name) {
    return toolkit::is_shared_library(name)
               ? !is_present(toolkit / "lib64" / (toolkit::stem_of(name) + ".so"))
               : !is_present(toolkit / "include" / std::string(name));
  });
  view::add_unversioned_names(lacking);
  return lacking;
}

void link_libraries(const fs::path& folder, const Plan& plan, const toolkit::Contents& lacking) {
  toolkit::Contents libraries;
  const fs::path toolkits = plan.switching.activation.home / "lib64";
  libraries.add_folder("", toolkits, [](std::string_view name) { return name.starts_with("lib"); });
  for (const std::string& name : lacking.names_in("lib")) libraries.add(name, lacking.find("lib/" + name));
  libraries.add_folder("", toolkits / "stubs");
  // Wheels have no stub, and a driver often lacks the unversioned name.
  for (const std::string name : {"libcuda.so", "libnvidia-ml.so"}) {
    const fs::path drivers = loader::LibrarySearch(plan.switching.base).find(name + ".1");
    if (!drivers.empty()) libraries.add(name, drivers);
  }
  make_folders(folder);
  view::link_members(libraries, folder);
  if (!is_present(folder / "libcuda.so") && plan.host_compiler)
    make_driver_stub(folder / "libcuda.so", plan.switching.activation.home / "include/cuda.h",
                     plan.host_compiler->cxx_driver(), plan.switching.switched());
}

}  // namespace

Home Home::make(const Plan& plan) {
  const fs::path& toolkit = plan.switching.activation.home;
  const CompilePlan compiling{
      plan.toolkit().release,
      plan.targets.keeps_own_lists ? std::vector<Architecture>() : plan.targets.architectures(),
      plan.targets.origin == Targets::Origin::guess,
      plan.torch.cxx_standard,
      toolkit,
      plan.borrowed.members().empty() ? "" : fmt::format("{}/include", borrowed_name)};
  const std::map<std::string, fs::path> compilers = compilers_to_wrap(plan);
  std::string identity =
      compiling.text() + plan.targets.describe() + plan.toolkit().version_of("nvcc").string();
  for (const auto& [name, real] : compilers) identity += '\n' + real.string();
  Paths sources{plan.toolkit().root, toolkit};
  if (plan.framework) {
    identity +=
        fmt::format("\n{}\n{}\n{}", plan.framework->folder, plan.framework->version, plan.framework->cuda);
    sources.push_back(plan.framework->folder);
  }

  const auto fill = [&](const fs::path& root) {
    toolkit::Contents contents;
    contents.add_folder("bin", toolkit / "bin",
                        [&](std::string_view name) { return !compilers.contains(std::string(name)); });
    const toolkit::Contents lacking = lacking_from_toolkit(plan);
    for (const std::string part : {"include", "lib"}) {
      for (const std::string& name : lacking.names_in(part))
        contents.add(fmt::format("{}/{}/{}", borrowed_name, part, name),
                     lacking.find(fmt::format("{}/{}", part, name)));
    }
    make_folders(root / "bin");
    view::link_members(contents, root);
    for (const std::string& name : list_names(toolkit)) {
      if (name != "bin" && !name.starts_with('.')) make_link(toolkit / name, root / name);
    }
    for (const auto& [name, real] : compilers) {
      view::write_launcher(root / "bin" / name);
      write_new_file(root / "bin" / (toolkit::wrapped_mark + name), real.string());
    }
    write_new_file(root / "bin/.through", this_program().string());
    write_new_file(root / toolkit::compile_plan_mark, compiling.text());
    for (const auto& [name, text] : cure_headers()) {
      make_folders((root / "cures" / name).parent_path());
      write_new_file(root / "cures" / name, text);
    }
    write_new_file(Home{root}.cmake_script(), embedded_file("cudaenv/build/selected_nvcc.cmake"));
    link_libraries(Home{root}.link_folder(), plan, lacking);
  };
  const std::string stamp =
      fmt::format("{} {} {} {} {}", home_design, this_program(), modified_at(this_program()),
                  plan.toolkit().stamp, loader::LibrarySearch(plan.switching.base).find("libcuda.so.1"));
  return {view::ensure_view(
      plan.places,
      {fmt::format("build-{}-{}", plan.toolkit().release, digest(identity)), digest(stamp), sources, fill})};
}

}  // namespace cudaenv::build
