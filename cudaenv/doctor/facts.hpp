#pragma once

#include "activation/compiler_choice.hpp"
#include "activation/stale_builds.hpp"
#include "base/error.hpp"
#include "dialect/shell.hpp"
#include "doctor/python_facts.hpp"
#include "doctor/rc_lines.hpp"
#include "doctor/toolkits.hpp"
#include "machine/driver.hpp"
#include "probe/report.hpp"
#include "selection/selector.hpp"

namespace cudaenv::doctor {

struct CompilerOnPath {
  fs::path path;  ///< As PATH spells it.
  std::optional<toolkit::Install> toolkit;
};

/// What the rules judge. Gathering it writes nothing, and runs no Python.
struct Facts {
  Environment environment;
  Places places;
  dialect::Shell shell = dialect::Shell::bash;  ///< The syntax of the fixes.
  bool has_hook = false;
  std::vector<RcLine> rc_lines;
  KnownInstalls installs;
  machine::DriverFacts driver;
  compat::Gpus gpus;  ///< The target GPUs: those that the user named, else this machine's.

  std::optional<selection::Selection> selection;
  std::optional<Error> selection_error;
  bool switched = false;                           ///< cudaenv has changed this environment.
  std::vector<CompilerOnPath> compilers;           ///< Each distinct nvcc, the winner first.
  std::string home_variable;                       ///< CUDA_HOME or else CUDA_PATH, when one is set.
  std::optional<toolkit::Install> home_toolkit;    ///< What that variable names.
  std::optional<toolkit::Install> link_toolkit;    ///< What /usr/local/cuda is.
  std::optional<toolkit::Install> active_toolkit;  ///< What the activated conda environment holds.
  std::optional<toolkit::Install>
      toolkit;            ///< The one that builds get: by the variable, PATH, then the link.
  fs::path toolkit_home;  ///< The folder that they take for it, which may be a view.
  toolkit::Contents toolkit_files;
  probe::Report report;  ///< The probe's verdicts on the caller's environment.
  std::optional<toolkit::HostCompiler> host_compiler;
  std::vector<activation::NamedCompiler> named_compilers;
  python::TorchLimits torch_limits;
  std::optional<toolkit::HostCompiler> torch_compiler;
  std::vector<activation::StaleBuild> stale_builds;

  std::optional<python::Python> python;
  std::vector<Import> imports;
  std::vector<Distribution> distributions;
  fs::path sign_of_compiling;  ///< A file that shows that CUDA extensions get built here.

  bool can_compile() const { return toolkit && toolkit->has("nvcc"); }
  /// A framework with CUDA by its name, or with no name the first; else null.
  const Import* gpu_framework(std::string_view name = {}) const;
};

Facts gather_facts(const Environment& environment, const std::optional<python::Python>& python,
                   dialect::Shell shell, compat::Gpus named);

}  // namespace cudaenv::doctor
