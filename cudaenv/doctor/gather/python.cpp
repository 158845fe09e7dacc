// Python's distributions, and what each framework would load and run.

#include "doctor/gather/gather.hpp"

#include "toolkit/file_versions.hpp"

namespace cudaenv::doctor {
namespace {

std::string family_of(const std::string& name) {
  const std::string stem = name.substr(0, name.rfind('-'));
  const std::string suffix = name.substr(stem.size());
  const bool is_variant = is_one_of(suffix, {"-gpu", "-cpu", "-openvino"});
  return is_variant || starts_with_any(suffix, {"-cu1", "-cuda1", "-cuda9"}) ? stem : name;
}

/// The lists of files show that two of a family collide, and who installed an extension that must be rebuilt.
void gather_records(Facts& facts) {
  bool needs_owner = false;
  for (const Import& one : facts.imports) {
    for (const Unresolved& lack : one.unresolved) needs_owner = needs_owner || one.needs_rebuild(lack);
  }
  for (Distribution& wheel : facts.distributions) {
    if (!needs_owner && std::ranges::count(facts.distributions, wheel.family, &Distribution::family) < 2)
      continue;
    const std::string record = read_or_empty(wheel.folder / "RECORD", std::size_t{16} << 20U);
    for (const std::string& line : split(record, '\n')) {
      if (toolkit::is_shared_library(before(line, ","))) wheel.libraries.emplace_back(before(line, ","));
    }
  }
}

/// The modules at the top of site-packages and of each package that link to the framework.
Paths installed_extensions(const Python& python, const Framework& framework) {
  Paths found;
  for (const fs::path& site : framework.linked_libraries.empty() ? Paths() : python.site_folders) {
    append(found, expand(site, "*.so"));
    for (const std::string& name : list_names(site)) {
      if (!contains(name, ".") && site / name != framework.folder) append(found, expand(site / name, "*.so"));
    }
  }
  // A `lib*.so` is often one of several variants, of which the package picks one.
  std::erase_if(found, [&](const fs::path& file) {
    return name_of(file).starts_with("lib") || !framework.is_linked_by(file);
  });
  return found;
}

Paths cached_torch_extensions(const Facts& facts, const Version& cuda) {
  for (const fs::path& chosen : facts.environment.folders("TORCH_EXTENSIONS_DIR"))
    return expand(chosen, "*/*.so");
  const Paths xdg = facts.environment.folders("XDG_CACHE_HOME");
  const Version version = Version::first_dotted(name_of(real_path(facts.python->interpreter)));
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
  one.installed_extensions = installed_extensions(*facts.python, one.framework);
  for (const fs::path& file : one.installed_extensions) plan.open(file.string());
  for (const fs::path& file : one.cached_extensions) plan.open(file.string());
  one.unresolved = unresolved_in(plan);
  for (const loader::Load& load : plan.loads()) one.loads.push_back(library_facts(load, one, *facts.python));
  if (std::ranges::count(facts.distributions, "nvidia-cudnn-frontend", &Distribution::name) == 0) return;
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

void gather_python(Facts& facts) {
  facts.python_is_condas = is_folder(facts.python->prefix / "conda-meta");
  for (const fs::path& site : facts.python->site_folders) {
    for (const fs::path& folder : expand(site, "*.dist-info")) {
      const std::string name = replace_all(lower(before(name_of(folder), "-")), "_", "-");
      facts.distributions.push_back({name, python::version_of_dist_info(folder), folder, family_of(name)});
    }
  }
  for (const Framework& framework : frameworks_of(*facts.python)) {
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
  gather_records(facts);
}

}  // namespace cudaenv::doctor
