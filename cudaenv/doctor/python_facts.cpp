#include "doctor/python_facts.hpp"

#include "base/places.hpp"

namespace cudaenv::doctor {
namespace {

/// The modules at the top of site-packages and of each package that link to torch.
Paths installed_extensions(const python::Python& python, const python::Framework& torch) {
  Paths found;
  for (const fs::path& site : python.site_folders) {
    Paths folders{site};
    for (const std::string& name : list_names(site)) {
      if (!contains(name, ".") && site / name != torch.folder) folders.push_back(site / name);
    }
    for (const fs::path& folder : folders) {
      for (const fs::path& file : expand(folder, "*.so")) {
        // A `lib*.so` is often one of several variants, of which the package picks one.
        if (!name_of(file).starts_with("lib") && links_to_torch(loader::Requester::read(file).linkage))
          found.push_back(file);
      }
    }
  }
  return found;
}

Paths cached_extensions(const python::Python& python, const python::Framework& torch,
                        const Environment& environment) {
  for (const fs::path& chosen : environment.folders("TORCH_EXTENSIONS_DIR")) return expand(chosen, "*/*.so");
  const Paths xdg = environment.folders("XDG_CACHE_HOME");
  const fs::path cache = xdg.empty() ? Places::from(environment).home / ".cache" : xdg[0];
  const Version version = Version::first_dotted(name_of(real_path(python.interpreter)));
  return expand(cache, fmt::format("torch_extensions/py{}_cu{}{}/*/*.so",
                                   version.empty() ? "*" : fmt::format("{}{}", version[0], version[1]),
                                   torch.cuda[0], torch.cuda[1]));
}

}  // namespace

const loader::Load* Import::find(const std::string& name) const {
  const auto found = std::ranges::find_if(loads, [&](const loader::Load& load) {
    return !load.path.empty() && (load.name == name || load.linkage.soname == name);
  });
  return found == loads.end() ? nullptr : &*found;
}

std::vector<Import> gather_imports(const python::Python& python, const Environment& environment,
                                   bool has_gpu) {
  std::vector<Import> imports;
  for (const python::Framework& framework : python::frameworks_of(python)) {
    Import& one = imports.emplace_back(Import{.framework = framework});
    if (framework.cuda.empty()) continue;
    loader::LoadPlan plan(environment, python.interpreter);
    open_framework(plan, framework, python);
    if (framework.name == "torch") {
      one.cached_extensions = cached_extensions(python, framework, environment);
      one.installed_extensions = installed_extensions(python, framework);
      for (const fs::path& file : one.installed_extensions) plan.open(file.string());
      for (const fs::path& file : one.cached_extensions) plan.open(file.string());
    }
    one.loads = plan.loads();
    one.unresolved = unresolved_in(plan);
    one.wheels = python::wheel_libraries(python, framework.cuda[0]);
    if (has_gpu) one.architectures = architectures_of(framework);
  }
  return imports;
}

std::vector<Distribution> distributions_of(const python::Python& python) {
  std::vector<Distribution> all;
  for (const fs::path& site : python.site_folders) {
    for (const fs::path& folder : expand(site, "*.dist-info")) {
      const std::string name = name_of(folder);
      all.push_back({replace_all(lower(before(name, "-")), "_", "-"),
                     std::string(before(after(name, "-"), ".dist-info")), folder});
    }
  }
  return all;
}

}  // namespace cudaenv::doctor
