#pragma once

// All that the rules know of the machine, as plain data. gather/ fills it in, and a test builds it by hand.

#include "activation/compiler_choice.hpp"
#include "activation/stale_builds.hpp"
#include "dialect/shell.hpp"
#include "doctor/loading.hpp"
#include "doctor/toolkits.hpp"
#include "gpucode/gpu_code.hpp"
#include "link/state.hpp"
#include "probe/report.hpp"
#include "project/statement.hpp"
#include "python/wheel_libraries.hpp"
#include "selection/selector.hpp"

namespace cudaenv::doctor {

using compat::DriverFit;
using compat::Gpu;
using compat::Gpus;
using loader::LibraryHit;
using loader::Rule;
using loader::Unresolved;
using machine::DriverFacts;
using probe::ComponentReport;
using toolkit::Contents;
using toolkit::HostCompiler;

inline constexpr const char* xla_data_flag = "--xla_gpu_cuda_data_dir=";
/// nvcc reads the first two itself, and CMake hands it the third.
inline constexpr std::array nvcc_flag_variables{"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "CUDAFLAGS"};

/// A line of a shell start-up file that sets a variable.
struct RcLine {
  fs::path file;
  int number = 0;
  std::string text;
  std::string variable;
  std::string value;  ///< Without quotes, and with the variables that are known filled in, except its own.
  bool conditional = false;  ///< Indented, so perhaps in a function or a branch.
  std::string written;       ///< The value with nothing filled in.
  bool is_alone = false;     ///< The line does nothing else.

  /// Whether it puts its folders after what the variable held.
  bool appends() const { return value.starts_with(fmt::format("${}:", variable)); }
  /// `FILE:NUMBER: TEXT`
  std::string describe() const { return fmt::format("{}:{}: {}", file, number, text); }
};

/// What is at a path.
struct PathFacts {
  fs::path real;  ///< Empty when nothing is.
  bool is_file = false;
  bool is_folder = false;
  bool is_writable = false;
  bool has_nvcc = false;
  Paths given_by;  ///< For a library: the entries of LD_LIBRARY_PATH that lead to it.
};

/// The files around the driver, which tell why it fails.
struct DriverFiles {
  Version winners_driver;      ///< The driver that the winning libcuda belongs to.
  bool finds_kernels = false;  ///< The loader finds the libcuda of the kernel's own driver somewhere.
  fs::path kernels_beside;     ///< That library, where it lies beside the winner.
  fs::path loader_file;        ///< The file of /etc/ld.so.conf.d that names the winner's folder alone.
  fs::path unversioned;        ///< Where the name `libcuda.so` leads.
  bool wsls_wins = false;
  bool wsl_has_unversioned = false;
  bool has_nouveau = false;
  bool has_uvm_module = false;
  bool has_uvm_device = false;
  std::string device_group;  ///< The group that may open the GPU's device file, if that is not root's.
  bool is_device_withdrawn = false;  ///< Its mode allows this user, and a control group forbids it.
  std::string kernel_release;
  bool has_module_file = false;  ///< For the running kernel.
  std::string built_for_kernel;  ///< Another kernel that has one.
  bool has_dkms_source = false;
  bool has_secure_boot = false;
};

struct CompilerOnPath {
  fs::path path;  ///< As PATH spells it.
  std::optional<Install> toolkit;
};

/// A variable such as CUDA_HOME whose value is no toolkit's root.
struct BadHome {
  std::string variable;
  bool exists = false;
  fs::path root_nearby;  ///< A root that the value holds, or leads into.
};

/// A link to an NVIDIA library, in a folder where the loader or the linker looks.
struct LibraryLink {
  fs::path path;
  fs::path target;
  fs::path real;
  fs::path toolkits_own;  ///< The toolkit's file, if a hand-made link in a system folder passes it by.
};

/// A library in a framework's process. Only NVIDIA's have a `real` path and a `version`.
struct Library : loader::Load {
  fs::path real;
  Version version;
  bool is_from_wheels = false;
  fs::path replaces;                  ///< The wheels' file, when a variable put this one in its place.
  std::vector<LibraryHit> intruders;  ///< Then, every copy that a variable puts ahead of the wheels.
  bool has_newer_copy = false;        ///< It lacks a symbol version that a later copy has.
};

/// The ptxas that Triton would run for one GPU.
struct TritonPtxas {
  Gpu gpu;
  std::string variable;  ///< The one that overrides it.
  VersionedFile file;
};

/// A framework, and what a Python process that uses it would load.
struct Import {
  Framework framework;
  std::vector<Library> loads;  ///< With those of the extensions built on it.
  std::vector<Unresolved> unresolved;
  gpucode::GpuCode gpu_code;  ///< Read only when there is a GPU to compare with.
  python::WheelLibraries wheels;
  VersionedFile cudnn_wheel;
  Paths installed_extensions;  ///< Other packages' modules that link to it.
  Paths cached_extensions;     ///< What torch compiled on demand.
  std::vector<TritonPtxas> triton;
  Paths without_libdevice;  ///< Where XLA looks, if it is in none of those places.
  Paths frontend_runtimes;  ///< The cudarts that cuDNN's Python frontend can open, if that is installed.

  const Library* find(const std::string& name) const;
  bool needs_rebuild(const Unresolved& lack) const {
    return lack.symbol.starts_with("_Z") && includes(installed_extensions, lack.needed_by);
  }
};

/// A `Requires-Dist` line that holds on this platform.
struct Dependency {
  std::string name;   ///< In lower case, with dashes.
  std::string text;   ///< As an installer takes it.
  std::string extra;  ///< The one that asks for it; empty when it is always needed.
};

/// One `*.dist-info` folder.
struct Distribution {
  std::string name;  ///< In lower case, with dashes.
  std::string version;
  fs::path folder;
  std::string family;  ///< `nvidia-nccl` for nvidia-nccl-cu12, `onnxruntime` for onnxruntime-gpu.
  Strings libraries;   ///< Those that it installed, relative to its site.
  Strings gone;        ///< Of one of NVIDIA's, the names of those that are no longer there.

  // Only read for the frameworks and for `Facts::packages`.
  std::vector<Dependency> dependencies;
  bool is_published = false;  ///< It has a manylinux tag, so it was not built by its installer.
  std::string source;         ///< The address that it came from, unless that was an index.
  std::string other_origin;   ///< Or one that is no use now, such as a folder that has gone.
  bool is_editable = false;
};

/// A library or a module that has to do with CUDA or with a framework.
struct NativeFile {
  fs::path path;
  bool is_module = false;
  std::string framework;      ///< The one that it links to.
  bool uses_gpu = false;      ///< It has GPU code, or needs a library that has.
  Strings linked_in_vain;     ///< The GPU libraries that it links to and the loader does not find.
  Strings opened_in_vain;     ///< The same for those that it opens by name.
  Strings given_by_switch;    ///< Those that it finds only in the toolkit that the shell is switched to.
  gpucode::GpuCode gpu_code;  ///< Read only when there is a GPU to compare with.
};

/// An installed package, other than a framework or NVIDIA's own, that has such files.
struct Package {
  Distribution distribution;  ///< With only a name, where no installer recorded it.
  std::vector<NativeFile> files;
};

enum class Installer { pip, uv, none };

struct Facts {
  Environment environment;
  Places places;
  dialect::Shell shell = dialect::Shell::bash;  ///< The syntax of the fixes.
  fs::path program;                             ///< cudaenv itself, since sudo's PATH may lack it.
  bool has_hook = false;
  bool has_shims = false;
  bool is_trial = false;  ///< These facts only test a remedy, so no rule seeks another.
  Strings programs;       ///< Those of uv, conda, apt-get and their like that are on PATH.
  std::vector<RcLine> rc_lines;
  /// For the entries of PATH and LD_LIBRARY_PATH, here and in start-up files, for the native libraries, and
  /// for the folders that a fix may change.
  std::map<fs::path, PathFacts> paths;

  DriverFacts driver;
  DriverFiles driver_files;
  Gpus gpus;  ///< The target GPUs: those that the user named, else this machine's.

  std::optional<selection::Selection> selection;
  std::optional<Error> selection_error;
  std::optional<selection::Choice> unmet_choice;  ///< Where that error is no more than a want of installs.
  bool switched = false;                          ///< cudaenv has changed this environment.
  std::vector<CompilerOnPath> compilers;          ///< Each distinct nvcc, the winner first.
  std::string home_variable;                      ///< CUDA_HOME or else CUDA_PATH, when one is set.
  std::vector<BadHome> bad_homes;
  bool has_bad_cudacxx = false;
  link::LinkState link;
  std::optional<Install> home_toolkit;    ///< What `home_variable` names.
  std::optional<Install> link_toolkit;    ///< What /usr/local/cuda is.
  std::optional<Install> active_toolkit;  ///< What the activated conda environment holds.
  std::optional<Install> toolkit;         ///< The one that builds get: by the variable, PATH, then the link.
  fs::path toolkit_home;                  ///< The folder that they take for it, which may be a view.
  std::vector<KnownInstall> installs;     ///< Best first.
  bool has_choices = false;  ///< `installs` and `all_compilers` are only sought when a fix may need them.

  BuildFiles build_files;
  std::optional<HostCompiler> host_compiler;
  std::vector<activation::NamedCompiler> named_compilers;
  Strings naming_no_compiler;  ///< The variables whose compiler is missing. The other facts ignore them.
  python::TorchLimits torch_limits;
  std::optional<HostCompiler> torch_compiler;
  std::vector<HostCompiler> all_compilers;  ///< Best first.
  Version glibc;                            ///< Of the system's headers.
  VersionedFile first_ptxas;                ///< On PATH, unless it is the toolkit's own.
  std::vector<activation::StaleBuild> stale_builds;
  std::string tmpdir_fault;
  std::string refused_flag;    ///< What nvcc quotes when it turns down the flags of those variables.
  bool is_in_project = false;  ///< The working folder holds something that `cudaenv build` builds.
  fs::path sign_of_compiling;  ///< A file that shows that CUDA extensions get built here.

  probe::Report report;    ///< The probe's verdicts on the caller's environment.
  Strings with_twin_part;  ///< The add-ons whose stray part is of the same release as the one it replaces.
  std::map<std::string, VersionedFile> addon_headers;  ///< What builds include for each native add-on.
  std::vector<VersionedFile> nccl_copies;  ///< The one that LD_LIBRARY_PATH gives, then those that it hides.
  std::vector<LibraryLink> library_links;

  std::optional<Python> python;
  bool python_is_condas = false;
  Version python_version;
  Installer installer = Installer::pip;
  std::vector<Import> imports;
  std::vector<Distribution> distributions;
  std::vector<Package> packages;
  project::Statements project_cudas;  ///< What the project in the working folder asks for.
  /// For each library that was not found, the folders outside any toolkit that have it.
  std::map<std::string, Paths> stray_copies;

  // Only for a log.
  std::map<std::string, LibraryHit> found_libraries;  ///< Those that it names and that the loader does find.
  std::map<std::string, fs::path> other_majors;  ///< For one that it does not, another major that it does.
  std::map<std::string, fs::path> definers;  ///< For a symbol that it calls undefined, a library that has it.
  std::vector<activation::StaleBuild> failed_cmake_runs;  ///< If it is CMake's.
  std::vector<Strings> reconfiguring_commands;            ///< If it is that of a build which CMake generated.
  bool is_under_build = false;    ///< It is that of `cudaenv build`, so another would be no cure.
  std::string sign_of_elsewhere;  ///< Why it must come from another machine, if it must.

  bool may_build_here() const { return is_in_project && !is_under_build; }
  bool can_compile() const { return toolkit && toolkit->has("nvcc"); }
  /// A framework with CUDA by its name, or with no name the first; else null.
  const Import* gpu_framework(std::string_view name = {}) const;
  /// By its name in lower case with dashes; else null.
  const Distribution* distribution(std::string_view name) const;
  /// The one that installed a framework, or null.
  const Distribution* distribution_of(const Framework& framework) const;
  /// As written. The loader also splits LD_LIBRARY_PATH at semicolons, and LD_PRELOAD at spaces.
  Strings entries_of(const std::string& name) const {
    const std::string& list = environment.get(name);
    return split(name == "PATH" ? list : replace_all(list, name == "LD_PRELOAD" ? " " : ";", ":"), ':');
  }
  /// A path that is not among `paths` reads as absent.
  PathFacts at(const fs::path& path) const { return paths.contains(path) ? paths.at(path) : PathFacts(); }
  /// The real path, or else the path itself.
  fs::path real(const fs::path& path) const { return at(path).real.empty() ? path : at(path).real; }
};

inline bool is_same_toolkit(const std::optional<Install>& known, const Install& toolkit) {
  return known && known->same_place(toolkit);
}

/// It writes nothing, and runs no Python.
Facts gather_facts(const Environment& environment, const std::optional<Python>& python, dialect::Shell shell,
                   Gpus named);

}  // namespace cudaenv::doctor
