#include "build/variables.hpp"

#include "activation/switching.hpp"
#include "build/nvcc_targets.hpp"
#include "build/packages.hpp"

namespace cudaenv::build {
namespace {

void set_unless_set(Environment& environment, const std::string& name, const std::string& value) {
  if (environment.get(name).empty()) environment.set(name, value);
}

Environment switched_through(const Plan& plan, const Home& home) {
  const std::string toolkit = plan.switching.activation.home.string();
  dialect::Exports exports = plan.switching.activation.exports;
  for (auto& [name, value] : exports.values) {
    if (is_within(value, toolkit)) value = home.folder.string() + value.substr(toolkit.size());
  }
  exports.prepends["PATH"][0] = (home.folder / "bin").string();
  const Environment switched = plan.switching.switched();
  for (const char* variable : {"CC", "CXX"}) {
    const fs::path named = switched.find_program(switched.get(variable));
    if (!named.empty()) exports.values[variable] = (home.folder / "bin" / name_of(named)).string();
  }
  // CMake keeps what is named here off the run-time path, so `lib64` itself must not be.
  exports.prepends["LIBRARY_PATH"] = {home.link_folder().string()};
  for (const fs::path& stubs : expand(home.folder, "lib64/stubs"))
    exports.prepends["LIBRARY_PATH"].push_back(stubs.string());
  return activation::apply_switch(plan.switching.base, exports);
}

std::string list_for(const PackageSwitches& package, const Plan& plan) {
  Strings numbers;
  for (const Architecture& gpu : plan.targets.architectures()) {
    const int capability = nearest_architecture(gpu, plan.toolkit().release).value_or(gpu).capability;
    add_once(numbers, std::to_string(package.by_major ? capability / 10 * 10 : capability));
  }
  return join(numbers, package.separator);
}

void set_switches(Environment& environment, const Plan& plan) {
  const Targets& targets = plan.targets;
  const bool outranks = targets.origin == Targets::Origin::named && !targets.keeps_own_lists;
  const auto set_list = [&](const std::string& name, const std::string& list) {
    outranks ? environment.set(name, list) : set_unless_set(environment, name, list);
  };
  if (targets.origin == Targets::Origin::variable) environment.unset("TORCH_CUDA_ARCH_LIST");
  set_list("TORCH_CUDA_ARCH_LIST", plan.torch.list_for(targets, plan.toolkit().release));
  Strings definitions;
  for (const PackageSwitches& package : package_switches()) {
    for (const auto& [name, value] : package.variables) set_unless_set(environment, name, value);
    if (!package.list.empty() && (package.needs_list || !targets.keeps_own_lists))
      set_list(package.list, list_for(package, plan));
    for (const auto& [name, value] : package.cmake) {
      if (!contains(environment.get("CMAKE_ARGS"), name))
        definitions.push_back(fmt::format("-D{}={}", name, value));
    }
  }
  environment.set("CMAKE_ARGS",
                  std::string(trim(environment.get("CMAKE_ARGS") + ' ' + join(definitions, " "))));
}

/// A setup.py from before pyproject.toml expects the user's numpy, as an extension does the user's framework.
bool needs_users_packages(const Plan& plan) {
  if (plan.framework || !plan.options.python) return plan.framework.has_value();
  const auto has_numpy = [](const fs::path& site) { return is_folder(site / "numpy"); };
  const auto declares = [](const Project& project) {
    return contains(project.build_files, "[build-system]");
  };
  return std::ranges::any_of(plan.options.python->site_folders, has_numpy) &&
         (plan.work.torch != Use::no || !std::ranges::all_of(plan.work.projects, declares));
}

}  // namespace

void put_in_front(Environment& environment, const std::string& list, const fs::path& entry) {
  const std::string& rest = environment.get(list);
  environment.set(list, rest.empty() ? entry.string() : fmt::format("{}:{}", entry, rest));
}

Environment build_environment(const Plan& plan, const Home& home) {
  Environment environment = switched_through(plan, home);
  environment.set(selection::version_variable, plan.switching.selection->resolved_request(true));
  set_switches(environment, plan);
  for (const char* name : {"MAX_JOBS", "CMAKE_BUILD_PARALLEL_LEVEL"}) {
    if (plan.options.jobs != 0 || environment.get(name).empty())
      environment.set(name, std::to_string(plan.jobs));
  }
  // Other names that projects, and CMake's older FindCUDA, have for CUDA_HOME.
  for (const std::string& name : words("CUDA_BIN_PATH CUDA_ROOT CUDA_TOOLKIT_ROOT CUDA_TOOLKIT_ROOT_DIR "
                                       "CUDA_TOOLKIT_PATH CUDA_INSTALL_PATH CUDA_DIR CUDAHOME CUDAPATH"))
    set_unless_set(environment, name, home.folder.string());
  if (is_folder(home.borrowed_folder()))
    put_in_front(environment, "CMAKE_PREFIX_PATH", home.borrowed_folder());
  // Without it, CMake 4 refuses a project from before 3.5.
  set_unless_set(environment, "CMAKE_POLICY_VERSION_MINIMUM", "3.5");
  set_unless_set(environment, "PYTHONUNBUFFERED", "1");
  // These see a call before the launcher has changed it.
  put_in_front(environment, "CCACHE_EXTRAFILES", home.folder / toolkit::compile_plan_mark);
  environment.set("SCCACHE_C_CUSTOM_CACHE_BUSTER",
                  environment.get("SCCACHE_C_CUSTOM_CACHE_BUSTER") + home.key());
  if (needs_users_packages(plan)) {
    environment.set("PIP_NO_BUILD_ISOLATION", "0");  // pip takes this for the value of `build_isolation`.
    environment.set("UV_NO_BUILD_ISOLATION", "1");
  }
  return environment;
}

}  // namespace cudaenv::build
