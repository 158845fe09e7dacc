// What each framework would load and run.

#include "doctor/gather/gather.hpp"

#include "toolkit/file_versions.hpp"

namespace cudaenv::doctor {
namespace {

/// The modules at the top of site-packages and of each package that link to the framework. A `lib*.so` is
/// often one of several variants, of which the package picks one, and a deeper module may be optional.
Paths installed_extensions(const Facts& facts, const Framework& framework) {
  Paths found;
  for (const Package& package : facts.packages) {
    for (const NativeFile& file : package.files) {
      const fs::path folder = file.path.parent_path();
      const Paths& sites = facts.python->site_folders;
      if (file.framework == framework.name && file.is_module &&
          (includes(sites, folder) || includes(sites, folder.parent_path())))
        found.push_back(file.path);
    }
  }
  return found;
}

Paths cached_torch_extensions(const Facts& facts, const Version& cuda) {
  for (const fs::path& chosen : facts.environment.folders("TORCH_EXTENSIONS_DIR"))
    return expand(chosen, "*/*.so");
  const Paths xdg = facts.environment.folders("XDG_CACHE_HOME");
  const Version& version = facts.python_version;
  const std::string tag = version.empty() ? "*" : fmt::format("{}{}", version[0], version[1]);
  return expand(xdg.empty() ? facts.places.home / ".cache" : xdg[0],
                fmt::format("torch_extensions/py{}_cu{}{}/*/*.so", tag, cuda[0], cuda[1]));
}

/// Triton's `get_ptxas` compares the architecture with one number, which differs among its releases.
int second_ptxas_from(const fs::path& backend) {
  const std::string source = read_or_empty(backend / "compiler.py");
  const std::string_view body = before(after(source, "def get_ptxas("), "\n\n\n");
  for (const char* comparison : {"arch >= ", "arch < "}) {
    if (contains(body, comparison)) return Version::leading(after(body, comparison))[0];
  }
  return 100;
}

void gather_triton(const Facts& facts, Import& torch) {
  const fs::path backend = torch.framework.folder.parent_path() / "triton/backends/nvidia";
  for (const Gpu& gpu : is_folder(backend / "bin") ? facts.gpus : Gpus()) {
    const bool is_split =
        gpu.capability >= second_ptxas_from(backend) && is_file(backend / "bin/ptxas-blackwell");
    const std::string variable = is_split ? "TRITON_PTXAS_BLACKWELL_PATH" : "TRITON_PTXAS_PATH";
    const fs::path own = backend / (is_split ? "bin/ptxas-blackwell" : "bin/ptxas");
    const fs::path ptxas = facts.environment.find(variable).value_or(own.string());
    torch.triton.push_back({gpu, variable, {ptxas, toolkit::nvcc_file_version(ptxas).release()}});
  }
}

void gather_libdevice(const Facts& facts, Import& one) {
  const fs::path wheels = one.framework.folder.parent_path() / "nvidia";
  const std::string flagged(before(after(facts.environment.get("XLA_FLAGS"), xla_data_flag), " "));
  Paths roots{flagged, link::default_link, "/opt/cuda", wheels / "cuda_nvcc", wheels / "cu13"};
  append(roots, {facts.python->prefix, facts.environment.get(one.framework.xla_root_variable)});
  std::erase(roots, fs::path());
  if (std::ranges::none_of(roots, holds_libdevice)) one.without_libdevice = roots;
}

Library library_facts(const loader::Load& load, const Import& one, const Python& python) {
  Library library{load};
  const auto lack = std::ranges::find(one.unresolved, load.name, &Unresolved::library);
  const auto has_it = [&](const LibraryHit& copy) { return loader::defines(copy.path, lack->version); };
  library.has_newer_copy = lack != one.unresolved.end() && std::ranges::any_of(load.losers, has_it);
  const fs::path own = one.wheels.contents.find("lib/" + load.name);
  if (load.path.empty() || (own.empty() && !toolkit::is_nvidia_library(load.name))) return library;
  library.real = real_path(load.path);
  library.version = version_of_part(load.name, load.path);
  library.is_from_wheels =
      same_file(load.path, own.empty() ? one.wheels.contents.find("lib/" + load.linkage.soname) : own);
  if (!own.empty() && !library.is_from_wheels && !load.by_path && load.rule != Rule::rpath) {
    std::vector<LibraryHit> hits{{load.path, load.rule}};
    append(hits, load.losers);
    for (const LibraryHit& hit : hits) {
      if (hit.rule > Rule::ld_library_path || is_in_packages(real_path(hit.path), python)) break;
      library.intruders.push_back(hit);
      library.replaces = own;
    }
  }
  return library;
}

void gather_loads(const Facts& facts, Import& one) {
  LoadPlan plan(facts.environment, facts.python->interpreter);
  open_framework(plan, one.framework, *facts.python);
  one.installed_extensions = installed_extensions(facts, one.framework);
  for (const fs::path& file : one.installed_extensions) plan.open(file.string());
  for (const fs::path& file : one.cached_extensions) plan.open(file.string());
  one.unresolved = unresolved_in(plan);
  for (Unresolved& lack : one.unresolved) {
    if (lack.symbol.starts_with("nccl"))
      lack.library = "libnccl.so.2";  // Its symbols do not name their library.
  }
  for (const loader::Load& load : plan.loads()) one.loads.push_back(library_facts(load, one, *facts.python));
  if (facts.distribution("nvidia-cudnn-frontend") == nullptr) return;
  const loader::LibrarySearch search(facts.environment);
  for (const char* name : {"libcudart.so.12", "libcudart.so.13"}) {
    const fs::path path = one.find(name) != nullptr ? one.find(name)->path : search.find(name);
    if (!path.empty()) one.frontend_runtimes.push_back(path);
  }
}

}  // namespace

const Library* Import::find(const std::string& name) const {
  const auto found = std::ranges::find_if(loads, [&](const Library& load) {
    return !load.path.empty() && (load.name == name || load.linkage.soname == name);
  });
  return found == loads.end() ? nullptr : &*found;
}

void gather_python(Facts& facts, const std::vector<Framework>& frameworks) {
  for (const Framework& framework : frameworks) {
    Import& one = facts.imports.emplace_back(Import{.framework = framework});
    if (framework.cuda.empty()) continue;
    one.wheels = wheel_libraries(*facts.python, framework.cuda[0]);
    const Contents& wheels = one.wheels.contents;
    one.cudnn_wheel = {wheels.find("lib/" + wheels.soname("libcudnn")), one.wheels.version_of("cudnn")};
    if (framework.name == "torch") {
      one.cached_extensions = cached_torch_extensions(facts, framework.cuda);
      if (!one.cached_extensions.empty()) facts.sign_of_compiling = one.cached_extensions[0];
      gather_triton(facts, one);
    }
    if (framework.uses_xla) gather_libdevice(facts, one);
    if (!facts.gpus.empty()) one.gpu_code = gpu_code_of(framework);
    gather_loads(facts, one);
  }
}

}  // namespace cudaenv::doctor
