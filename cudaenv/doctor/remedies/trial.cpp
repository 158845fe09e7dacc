// What the facts would be after a switch, so that the rules can judge it before it is offered.

#include "doctor/remedies/remedies.hpp"

namespace cudaenv::doctor {
namespace {

/// A switch passes on one that fits, where the usual one does not.
std::optional<HostCompiler> compiler_after_switch(const Facts& facts, const KnownInstall& toolkit) {
  const auto fits = [&](const HostCompiler& compiler) {
    return compiler.misfit(toolkit).empty() && !toolkit.torch_limits.refuse(compiler);
  };
  if (facts.host_compiler && fits(*facts.host_compiler)) return facts.host_compiler;
  const auto found = std::ranges::find_if(facts.all_compilers, fits);
  return found == facts.all_compilers.end() ? facts.host_compiler : *found;
}

}  // namespace

KnownInstall toolkit_to_come(const Facts& facts, const Version& release) {
  const compat::CompilerLimits limits = compat::limits_of(release);
  KnownInstall toolkit{{.name = release.string(),
                        .kind = toolkit::Kind::managed,
                        .root = facts.places.root / release.string(),
                        .release = release,
                        .components = {{"nvcc", release}},
                        .math_headers = true,
                        .standard = true,
                        .max_gcc = limits.max_gcc,
                        .max_clang = limits.max_clang}};
  for (const compat::GlibcBreak& clash : compat::glibc_breaks(release, facts.glibc))
    toolkit.build_files.glibc_break = clash;
  toolkit.is_to_come = true;
  return toolkit;
}

Facts switched_to(const Facts& facts, const KnownInstall& toolkit, const Strings& supplied) {
  Facts next = facts;
  next.switched = true;
  next.selection = selection::Selection{.combination = {toolkit}};
  next.selection_error.reset();
  next.toolkit = next.home_toolkit = toolkit;
  next.toolkit_home = toolkit.root;
  next.home_variable = "CUDA_HOME";
  next.compilers = {{toolkit.root / "bin/nvcc", toolkit}};
  next.bad_homes.clear();
  next.has_bad_cudacxx = false;
  next.first_ptxas = {};
  next.build_files = toolkit.build_files;
  next.build_files.has_usual_layout = true;
  next.torch_limits = toolkit.torch_limits;
  next.host_compiler = next.torch_compiler = compiler_after_switch(facts, toolkit);
  next.named_compilers.clear();
  next.stale_builds.clear();
  if (!is_same_toolkit(facts.toolkit, toolkit)) next.refused_flag.clear();
  next.report = {};

  const auto gives = [&](const std::string& name) {
    return is_gpu_library(name) && (toolkit.has_library(name) || includes(supplied, name));
  };
  for (Import& one : next.imports) {
    for (Library& library : one.loads) {
      const bool came_by_switch = facts.switched && facts.toolkit && !library.is_from_wheels &&
                                  is_within(library.real, facts.toolkit->root);
      if (!library.path.empty() && !came_by_switch && !includes(supplied, library.name)) continue;
      const fs::path path = gives(library.name) ? toolkit.root / "lib64" / library.name : fs::path();
      library = Library{{.name = library.name, .path = path, .needed_by = library.needed_by}, path};
    }
  }
  for (Package& package : next.packages) {
    for (NativeFile& file : package.files) {
      std::erase_if(file.linked_in_vain, gives);
      std::erase_if(file.opened_in_vain, gives);
      for (const std::string& name : file.given_by_switch) {
        if (!gives(name)) file.linked_in_vain.push_back(name);
      }
    }
  }
  return next;
}

}  // namespace cudaenv::doctor
