#include "doctor/loading.hpp"

#include "compat/limits.hpp"
#include "python/wheel_libraries.hpp"
#include "toolkit/catalogue.hpp"
#include "toolkit/cudnn.hpp"
#include "toolkit/file_versions.hpp"

namespace cudaenv::doctor {
namespace {

Strings cudnn_parts(int major_version) {
  if (major_version == 8) return words("ops_infer ops_train cnn_infer cnn_train adv_infer adv_train");
  if (major_version != 9) return {};
  return words("graph ops cnn adv heuristic engines_precompiled engines_runtime_compiled");
}

bool mentions(const fs::path& library, std::string_view text) {
  const loader::MappedFile file(library);
  return contains(loader::Elf(file.bytes()).section(".rodata"), text);
}

void open_wheels(loader::LoadPlan& plan, const toolkit::Contents& wheels, std::string_view stems) {
  for (const std::string& stem : words(stems)) {
    const std::string soname = wheels.soname(stem);
    if (!soname.empty()) plan.open(wheels.find("lib/" + soname).string());
  }
}

void open_matching(loader::LoadPlan& plan, const fs::path& folder, std::string_view pattern) {
  for (const fs::path& file : expand(folder, pattern)) plan.open(file.string());
}

/// The stems of the patterns, such as "libcublas.so.*[0-9]", in a piece of torch's source.
std::string stems_named_in(std::string_view source) {
  std::string stems;
  while (!(source = after(source, "\"lib")).empty()) {
    if (const std::string_view name = before(source, "\""); contains(name, ".so.*"))
      stems += fmt::format("lib{} ", before(name, ".so"));
  }
  return stems;
}

/// Newer releases open some or all of the wheels by path first, which shields them from LD_LIBRARY_PATH.
/// They name those in `_load_global_deps`, or call a function that lists them. Its `except` branch does not
/// count, since that runs only after a failure.
void open_torch(loader::LoadPlan& plan, const python::Framework& torch, const toolkit::Contents& wheels) {
  open_matching(plan, torch.folder, "lib/libtorch_global_deps.so");
  const std::string source = read_or_empty(torch.folder / "__init__.py");
  const auto body_of = [&](std::string_view name) {
    return before(after(source, fmt::format("\ndef {}(", name)), "\ndef ");
  };
  const std::string_view always = before(body_of("_load_global_deps"), "\n    except OSError");
  open_wheels(plan, wheels, stems_named_in(always));
  for (std::string_view rest = always; !(rest = after(rest, " _preload_")).empty();)
    open_wheels(plan, wheels, stems_named_in(body_of(fmt::format("_preload_{}", before(rest, "(")))));
  open_matching(plan, torch.folder, "_C.*so");
}

/// Empty where the framework's files do not tell which major it needs.
std::string soname_for(const std::string& component, const python::Framework& framework) {
  const std::string_view stem = toolkit::library_info(component)->stem;
  if (component == "cudnn")
    return framework.cudnn.empty() ? "" : fmt::format("{}.so.{}", stem, framework.cudnn[0]);
  const Version release = framework.cuda.size() > 1 ? framework.cuda : Version{framework.cuda[0], 99};
  return fmt::format("{}.so.{}", stem, compat::soname_suffix(component, release));
}

void open_components(loader::LoadPlan& plan, const python::Framework& framework, std::string_view components,
                     const toolkit::Contents& tried_first, const fs::path& caller) {
  for (const std::string& component : words(components)) {
    const std::string soname = soname_for(component, framework);
    if (soname.empty()) continue;
    const fs::path wheel = tried_first.find("lib/" + soname);
    plan.open(wheel.empty() ? soname : wheel.string(), caller);
  }
}

void open_paddle(loader::LoadPlan& plan, const python::Framework& paddle, const toolkit::Contents& wheels) {
  const fs::path core =
      first_existing(paddle.folder, {"base/libpaddle.so", "fluid/libpaddle.so", "fluid/core_avx.so"});
  if (!core.empty()) plan.open(core.string());
  if (paddle.cuda.empty()) return;
  const std::string source = read_or_empty(paddle.folder / "version/__init__.py");
  if (contains(before(after(source, "\nwith_pip_cuda_libraries"), "\n"), "ON"))
    return open_components(plan, paddle, "cublas cudnn", wheels, core);
  plan.open("libcublas.so", core);
  const fs::path fallback = "/usr/local/cuda/lib64/libcudnn.so";
  const bool falls_back = plan.locate("libcudnn.so", core).empty() && is_file(fallback);
  plan.open(falls_back ? fallback.string() : "libcudnn.so", core);
}

void collect_modules(const fs::path& folder, int levels, Paths& modules) {
  const Strings names = list_names(folder);
  for (const std::string& name : names) {
    const bool is_native = toolkit::is_shared_library(name) && read_or_empty(folder / name, 4) == ELFMAG;
    if (is_native) modules.push_back(folder / name);
  }
  for (const std::string& name : names) {
    const bool hopeless = contains(name, ".") || is_one_of(name, {"include", "__pycache__", "stubs"});
    if (levels > 0 && !hopeless && !is_link(folder / name))
      collect_modules(folder / name, levels - 1, modules);
  }
}

bool calls_python(const fs::path& path) {
  const loader::MappedFile file(path);
  const loader::Elf elf(file.bytes());
  return elf.linkage().interpreter.empty() &&
         std::ranges::any_of(elf.symbols(), [](const loader::ElfSymbol& symbol) {
           return !symbol.defined && starts_with_any(symbol.name, {"Py", "_Py"});
         });
}

void open_modules(loader::LoadPlan& plan, const Paths& modules, const python::Python& python) {
  const auto needs_torch = [](const fs::path& file) {
    return links_to_torch(loader::Requester::read(file).linkage);
  };
  for (const python::Framework& framework : python::frameworks_of(python)) {
    if (framework.name == "torch" && std::ranges::any_of(modules, needs_torch))
      open_framework(plan, framework, python);
  }
  for (const fs::path& file : modules) plan.open(file.string());
  open_cudnn_parts(plan);
}

}  // namespace

bool is_cuda_library(std::string_view name) {
  return toolkit::is_nvidia_library(name) || starts_with_any(name, {"libcuda.so", "libnvidia-"});
}

std::string component_of_library(std::string_view name) {
  if (name.starts_with("libcusparseLt")) return {};  // A product of its own.
  for (const toolkit::LibraryInfo& library : toolkit::known_libraries()) {
    if (name.starts_with(library.stem)) return std::string(library.component);
  }
  return {};
}

bool links_to_torch(const loader::Linkage& linkage) {
  return std::ranges::any_of(linkage.needed, [](const std::string& name) {
    return starts_with_any(name, {"libc10", "libtorch"});
  });
}

void open_cudnn_parts(loader::LoadPlan& plan) {
  for (const int major_version : {8, 9}) {
    const std::string suffix = fmt::format(".so.{}", major_version);
    const loader::Load* loaded = plan.find("libcudnn" + suffix);
    if (loaded == nullptr) continue;
    const fs::path front = loaded->path;
    // cuDNN 9 tries the name with its full version first.
    const Version full =
        major_version == 9
            ? toolkit::cudnn_part_version(real_path(front).parent_path() / ("libcudnn_graph" + suffix))
            : Version();
    for (const std::string& part : cudnn_parts(major_version)) {
      const std::string exact = fmt::format("libcudnn_{}.so.{}", part, full.head(3));
      plan.open(full.empty() || plan.locate(exact, front).empty() ? fmt::format("libcudnn_{}{}", part, suffix)
                                                                  : exact,
                front);
    }
    // Later releases look for this part even when their own package leaves it out.
    const std::string extra = "libcudnn_engines_tensor_ir" + suffix;
    const auto asks = [](const fs::path& file) { return mentions(file, "engines_tensor_ir"); };
    if (!plan.locate(extra, front).empty() && (asks(front) || asks(plan.locate("libcudnn_graph" + suffix))))
      plan.open(extra, front);
  }
}

void open_framework(loader::LoadPlan& plan, const python::Framework& framework,
                    const python::Python& python) {
  const toolkit::Contents wheels = python::wheel_libraries(python, framework.cuda[0]).contents;
  constexpr std::string_view math = "cudart cublas cufft cusparse cusolver cudnn";
  if (framework.name == "torch") {
    open_torch(plan, framework, wheels);
  } else if (framework.name == "paddle") {
    open_paddle(plan, framework, wheels);
  } else if (framework.cuda.empty()) {
    return;
  } else if (framework.name == "tensorflow") {
    const fs::path core =
        first_existing(framework.folder, {"libtensorflow_framework.so.2", "libtensorflow_framework.so.1"});
    if (!core.empty()) plan.open(core.string());
    open_components(plan, framework, math, core.empty() ? wheels : toolkit::Contents(), core);
  } else if (framework.name == "onnxruntime") {
    open_components(plan, framework, "cudart cublas", wheels, {});
    open_wheels(plan, wheels, "libnvrtc libcurand libcufft libcudnn");
    open_matching(plan, framework.folder, "capi/libonnxruntime_providers_shared.so");
    open_matching(plan, framework.folder, "capi/libonnxruntime_providers_cuda.so");
  } else {
    open_components(plan, framework, framework.name == "jax" ? math : "nvrtc", wheels, {});
  }
  open_cudnn_parts(plan);
}

std::unique_ptr<loader::LoadPlan> plan_of_file(const fs::path& file, const Environment& environment,
                                               const std::optional<python::Python>& python) {
  const bool in_python = python && calls_python(file);
  auto plan = std::make_unique<loader::LoadPlan>(environment, in_python ? python->interpreter : file);
  if (in_python) open_modules(*plan, {file}, *python);
  open_cudnn_parts(*plan);
  return plan;
}

fs::path find_package(const std::string& name, const python::Python& python) {
  const std::string relative = replace_all(replace_all(name, "-", "_"), ".", "/");
  if (name.empty() || name.starts_with('.') || name.find_first_of("/*?[") != std::string::npos) return {};
  for (const fs::path& site : python.site_folders) {
    if (is_folder(site / relative)) return site / relative;
    for (const fs::path& file : expand(site, relative + ".*so")) return file;
  }
  return {};
}

std::unique_ptr<loader::LoadPlan> plan_of_package(const fs::path& package, const Environment& environment,
                                                  const python::Python& python) {
  auto plan = std::make_unique<loader::LoadPlan>(environment, python.interpreter);
  for (const python::Framework& framework : python::frameworks_of(python)) {
    if (same_file(framework.folder, package)) open_framework(*plan, framework, python);
  }
  Paths modules;
  if (is_file(package)) modules.push_back(package);
  collect_modules(package, 8, modules);
  // Modules come first: the libraries beside them may rely on an RPATH that they inherit.
  std::stable_partition(modules.begin(), modules.end(),
                        [](const fs::path& file) { return !name_of(file).starts_with("lib"); });
  open_modules(*plan, modules, python);
  return plan;
}

std::vector<loader::Unresolved> unresolved_in(const loader::LoadPlan& plan) {
  const auto is_lost = [&](const std::string& name) {
    const loader::Load* load = plan.find(name);
    return load == nullptr || !load->damage.empty();
  };
  Paths incomplete;
  for (const loader::Load& load : plan.loads()) {
    if (std::ranges::any_of(load.linkage.needed, is_lost)) incomplete.push_back(load.path);
  }
  std::vector<loader::Unresolved> missing = plan.unresolved();
  std::erase_if(missing, [&](const loader::Unresolved& one) {
    return one.library.empty() ? includes(incomplete, one.needed_by) : is_lost(one.library);
  });
  return missing;
}

}  // namespace cudaenv::doctor
