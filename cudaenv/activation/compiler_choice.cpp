#include "activation/compiler_choice.hpp"

#include "base/writing.hpp"
#include "view/store.hpp"

namespace cudaenv::activation {
namespace {

bool reads_ccbin_variable(const Install& toolkit) { return toolkit.release >= Version{12, 6}; }
bool reads_flag_variables(const Install& toolkit) { return toolkit.release >= Version{11, 5}; }
/// For these, so does a torch that is installed later or in a build's own environment.
bool every_torch_checks_cxx(const Install& toolkit) {
  return toolkit.release[0] == 11 && toolkit.release[1] <= 7;
}

constexpr std::array compiler_variables{"NVCC_APPEND_FLAGS", "NVCC_PREPEND_FLAGS", "NVCC_CCBIN",
                                        "CUDAHOSTCXX", "CC"};

using toolkit::is_ccbin;

/// The last `-ccbin` in a list of nvcc flags.
std::string ccbin_in(const std::string& flags) {
  const Strings all = words(replace_all(flags, "=", " "));
  std::string value;
  for (std::size_t i = 0; i + 1 < all.size(); ++i) {
    if (is_ccbin(all[i])) value = trim(all[i + 1], "\"'");
  }
  return value;
}

std::string named_in(const Environment& environment, std::string_view variable) {
  return variable.ends_with("FLAGS") ? ccbin_in(environment.get(variable)) : environment.get(variable);
}

/// What the user has told this release's nvcc to use.
std::string named_for_nvcc(const Install& toolkit, const Environment& environment) {
  for (const char* variable : {"NVCC_APPEND_FLAGS", "NVCC_PREPEND_FLAGS"}) {
    if (reads_flag_variables(toolkit) && !named_in(environment, variable).empty())
      return named_in(environment, variable);
  }
  return reads_ccbin_variable(toolkit) ? environment.get("NVCC_CCBIN") : "";
}

/// Before 11.5 nvcc reads no variable, and only runs the first `gcc` and `g++` on PATH.
fs::path compiler_links(const HostCompiler& compiler, const Places& places) {
  const auto fill = [&](const fs::path& view) {
    make_folders(view / "bin");
    make_link(compiler.c_driver(), view / "bin/gcc");
    make_link(compiler.cxx_driver(), view / "bin/g++");
  };
  return view::ensure_view(
             places,
             {"compiler-" + digest(compiler.path.string()), "1", {compiler.path.parent_path()}, fill}) /
         "bin";
}

void pass_on(Activation& activation, const HostCompiler& compiler, const Install& toolkit,
             const Environment& environment, const Places& places, const TorchLimits& torch) {
  const std::string cxx = compiler.cxx_driver().string();
  const auto set_unless_chosen = [&](const char* variable, const std::string& value) {
    if (environment.get(variable).empty()) activation.exports.values[variable] = value;
  };
  set_unless_chosen("CUDAHOSTCXX", cxx);
  // CXX reaches builds that have nothing to do with CUDA, so it is set only where torch reads it.
  if (torch.exist() || every_torch_checks_cxx(toolkit)) set_unless_chosen("CXX", cxx);
  if (!named_for_nvcc(toolkit, environment).empty()) return;
  if (reads_ccbin_variable(toolkit)) {
    set_unless_chosen("NVCC_CCBIN", cxx);
  } else if (reads_flag_variables(toolkit)) {
    activation.exports.prepends["NVCC_PREPEND_FLAGS"] = {"-ccbin=" + cxx};
  } else {
    activation.exports.prepends["PATH"].push_back(compiler_links(compiler, places).string());
  }
}

/// The first that the user named and nvcc accepts. The others that nvcc would meet get a warning.
std::optional<HostCompiler> named_and_fitting(Activation& activation, const Install& toolkit,
                                              const Environment& environment) {
  std::optional<HostCompiler> chosen;
  for (const auto& [variable, compiler] : named_compilers(environment)) {
    if (compiler.misfit(toolkit).empty()) {
      if (!chosen) chosen = compiler;
    } else if (variable != "NVCC_CCBIN" || reads_ccbin_variable(toolkit)) {
      activation.warnings.push_back(fmt::format("{} names {}, but {}; change or unset it", variable,
                                                compiler.path, compiler.misfit(toolkit)));
    }
  }
  return chosen;
}

/// `install gcc` is also the way round a glibc that is too new, so its compiler is used even where the
/// default one fits.
std::optional<HostCompiler> installed_for(const Install& toolkit, const Environment& environment,
                                          const Places& places) {
  const std::string name =
      fmt::format("compilers/cuda-{}/bin/{}-conda-linux-gnu-g++", toolkit.release, host_processor());
  Paths installed = expand(places.root, name);
  append(installed, expand(places.site, name));
  if (installed.empty() || contains(installed[0].string(), " ")) return std::nullopt;
  return toolkit::identify_compiler(installed[0].string(), environment);
}

/// The best that nvcc and torch both accept; else, if nvcc needs one, the best that it accepts.
std::optional<HostCompiler> best_on_machine(const Install& toolkit, const Environment& environment,
                                            const TorchLimits& torch, bool nvcc_needs_one) {
  std::vector<HostCompiler> found = toolkit::compilers_for(toolkit, environment);
  std::erase_if(found, [&](const HostCompiler& compiler) {
    return (compiler.is_clang && !reads_flag_variables(toolkit)) ||
           (torch.refuse(compiler) && !nvcc_needs_one);
  });
  std::stable_partition(found.begin(), found.end(),
                        [&](const HostCompiler& compiler) { return !torch.refuse(compiler); });
  return found.empty() ? std::nullopt : std::optional(found.front());
}

}  // namespace

std::vector<NamedCompiler> named_compilers(const Environment& environment) {
  std::vector<NamedCompiler> named;
  for (const char* variable : compiler_variables) {
    const std::string value = named_in(environment, variable);
    if (value.empty()) continue;
    if (const auto compiler = toolkit::identify_compiler(value, environment))
      named.push_back({variable, *compiler});
  }
  return named;
}

Strings variables_naming_no_compiler(const Environment& environment) {
  const auto is_there = [&](const std::string& name) {
    return is_folder(name) || !environment.find_typed_program(name).empty();
  };
  Strings variables(compiler_variables.begin(), compiler_variables.end());
  variables.emplace_back("CXX");
  std::erase_if(variables, [&](const std::string& variable) {
    const std::string value = named_in(environment, variable);
    const Strings command = words(value);  // Such as `gcc -m64`.
    return command.empty() || is_there(value) || is_there(command[0]);
  });
  return variables;
}

std::string without_compiler(const Environment& environment, const std::string& variable) {
  const Strings flags = words(variable.ends_with("FLAGS") ? environment.get(variable) : "");
  Strings kept;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    if (!is_ccbin(before(flags[i], "=")) && (i == 0 || !is_ccbin(flags[i - 1]))) kept.push_back(flags[i]);
  }
  return join(kept, " ");
}

std::optional<HostCompiler> compiler_of_nvcc(const Install& toolkit, const Environment& environment) {
  const std::string named = named_for_nvcc(toolkit, environment);
  return toolkit::identify_compiler(named.empty() ? "gcc" : named, environment);
}

void choose_host_compiler(Activation& activation, const Install& toolkit, const Environment& environment,
                          const Places& places, const TorchLimits& torch) {
  const std::optional<HostCompiler> usual = toolkit::identify_compiler("gcc", environment);
  std::string problem = usual ? usual->misfit(toolkit) : "there is no gcc on PATH";
  const bool nvcc_needs_one = !problem.empty();
  if (const auto checked = torch.exist() ? python::compiler_of_torch(environment) : std::nullopt;
      checked && torch.refuse(*checked)) {
    const std::string refusal = torch.refusal(*checked, toolkit.release);
    if (!environment.get("CXX").empty()) {
      activation.warnings.push_back(
          fmt::format("CXX names {}, but {}; change or unset it", checked->path, refusal));
    } else if (problem.empty()) {
      problem = refusal;
    }
  }

  std::optional<HostCompiler> chosen = named_and_fitting(activation, toolkit, environment);
  if (chosen && problem.empty()) return;
  if (!chosen) {
    chosen = problem.empty() ? installed_for(toolkit, environment, places)
                             : best_on_machine(toolkit, environment, torch, nvcc_needs_one);
  }
  if (chosen) {
    pass_on(activation, *chosen, toolkit, environment, places, torch);
    activation.notes.push_back(fmt::format("nvcc will use {} ({}){}", chosen->describe(),
                                           places.show(chosen->cxx_driver()),
                                           problem.empty() ? "" : ", since " + problem));
    problem = torch.refuse(*chosen) && environment.get("CXX").empty()
                  ? torch.refusal(*chosen, toolkit.release)
                  : "";
  }
  if (problem.empty()) return;
  activation.warnings.push_back(problem + "; `cudaenv install gcc` gets one that fits");
  if (!places.root.empty()) activation.watched.push_back(places.root / "compilers");
}

}  // namespace cudaenv::activation
