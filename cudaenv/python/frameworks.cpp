#include "python/frameworks.hpp"

#include <array>

#include "base/error.hpp"
#include "base/value.hpp"
#include "compat/limits.hpp"
#include "loader/search.hpp"
#include "toolkit/catalogue.hpp"

namespace cudaenv::python {
namespace {

/// The text of a top-level `name = 'text'` or `name: Type = 'text'`.
std::string assigned(const std::string& source, std::string_view name) {
  for (const std::string& line : split(source, '\n')) {
    if (line.starts_with(name) && trim(before(before(line, "="), ":")) == name) {
      return std::string(trim(before(after(line, "="), "#"), " \t\r'\""));
    }
  }
  return {};
}

/// The version in the name of the first `PATTERN-VERSION.dist-info`.
std::string distribution_version(const fs::path& site, const std::string& pattern) {
  const Paths found = expand(site, pattern + "-*.dist-info");
  return found.empty() ? "" : std::string(before(after(name_of(found[0]), "-"), ".dist-info"));
}

/// The lowest version that a requirement such as `<10.0,>=9.8` or ` (==8.9.2)` allows.
Version lowest_allowed(std::string_view requirement) {
  for (const char* sign : {"==", ">=", "~=", " "}) {
    if (const Version version = Version::leading(trim(after(requirement, sign))); !version.empty())
      return version;
  }
  return {};
}

Version cudnn_in_metadata(const fs::path& site, const std::string& pattern) {
  for (const fs::path& file : expand(site, pattern + "-*.dist-info/METADATA")) {
    const std::string text = read_or_empty(file);
    const Version version =
        lowest_allowed(before(before(after(text, "Requires-Dist: nvidia-cudnn-cu"), "\n"), ";"));
    if (!version.empty()) return version.head(3);
  }
  return {};
}

/// From `depends`, which comes before the long list of files.
Version conda_dependency(const fs::path& site, const std::string& package, const Strings& names) {
  for (const fs::path& file :
       expand(site.parent_path().parent_path().parent_path(), "conda-meta/" + package + "-[0-9]*.json")) {
    const std::string text = read_or_empty(file, 65536);
    const std::string_view depends = before(after(text, "\"depends\""), "]");
    for (const std::string& name : names) {
      const std::string_view requirement = before(after(depends, fmt::format("\"{} ", name)), "\"");
      if (!requirement.empty()) return lowest_allowed(fmt::format(" {}", requirement)).head(3);
    }
  }
  return {};
}

Version conda_cudnn(const fs::path& site, const std::string& package) {
  return conda_dependency(site, package, {"libcudnn", "cudnn"});
}

Version conda_cuda_major(const fs::path& site, const std::string& package) {
  return conda_dependency(site, package, {"cuda-version", "cudatoolkit", "cuda-cudart", "libcublas"}).head(1);
}

Version needed_major(const fs::path& binary, std::string_view stem) {
  for (const std::string& name : loader::Requester::read(binary).linkage.needed) {
    if (toolkit::stem_of(name) == stem) return toolkit::suffix_of(name).head(1);
  }
  return {};
}

void read_torch(Framework& torch, const fs::path& site) {
  const std::string source = read_or_empty(torch.folder / "version.py");
  torch.version = assigned(source, "__version__");
  torch.cuda = Version::leading(assigned(source, "cuda")).release();
  torch.cudnn = cudnn_in_metadata(site, "torch");
  if (torch.cudnn.empty()) torch.cudnn = conda_cudnn(site, "pytorch");
}

void read_paddle(Framework& paddle, const fs::path& /*site*/) {
  const std::string source =
      read_or_empty(first_existing(paddle.folder, {"version/__init__.py", "version.py"}));
  paddle.version = assigned(source, "full_version");
  paddle.cuda = Version::leading(assigned(source, "cuda_version")).release();
  paddle.cudnn = Version::leading(assigned(source, "cudnn_version"));
}

void read_tensorflow(Framework& tensorflow, const fs::path& site) {
  const std::string source = read_or_empty(tensorflow.folder / "python/platform/build_info.py");
  // The same keys have been written as pairs, as a dict and as assignments.
  const auto value_of = [&](std::string_view key) {
    const std::string_view rest = after(source, key);
    return rest.substr(std::min(rest.size(), rest.find_first_not_of("'\",:= ")));
  };
  tensorflow.version = distribution_version(site, "tensorflow");
  for (const char* other : {"tensorflow_[cg]pu", "tf_nightly*"}) {
    if (tensorflow.version.empty()) tensorflow.version = distribution_version(site, other);
  }
  if (!value_of("is_cuda_build").starts_with("True") && distribution_version(site, "tensorflow_gpu").empty())
    return;
  tensorflow.cuda = Version::leading(value_of("cuda_version")).release();
  tensorflow.cudnn = Version::leading(value_of("cudnn_version"));
  if (tensorflow.cuda.empty()) {
    const compat::TestedBuild tested = compat::tensorflow_build(Version::leading(tensorflow.version));
    tensorflow.cuda = tested.cuda;
    tensorflow.cudnn = tested.cudnn;
  }
}

void read_jax(Framework& jax, const fs::path& site) {
  jax.version = distribution_version(site, "jax");
  const std::string jaxlib = distribution_version(site, "jaxlib");
  jax.cuda = Version::leading(after(jaxlib, "+cuda")).head(1);
  if (const std::string_view digits = after(jaxlib, ".cudnn"); digits.size() >= 2) {
    jax.cudnn = Version::leading(
        fmt::format("{}.{}", digits[0], digits.size() == 3 && digits[1] == '0' ? "0" : digits.substr(1)));
  }
  for (const fs::path& plugin : expand(site, "jax_plugins/xla_cuda[0-9]*/*.so")) {
    jax.cuda = Version::leading(after(name_of(plugin.parent_path()), "xla_cuda"));
    jax.cudnn = cudnn_in_metadata(site, fmt::format("jax_cuda{}_plugin", jax.cuda));
  }
  if (jax.cuda.empty()) jax.cuda = conda_cuda_major(site, "jaxlib");
  if (jax.cudnn.empty()) jax.cudnn = conda_cudnn(site, "jaxlib");
}

void read_cupy(Framework& cupy, const fs::path& site) {
  cupy.version = distribution_version(site, "cupy");
  for (const std::string& name : list_names(site, "cupy_cuda")) {
    const std::string tag(before(after(name, "cupy_cuda"), "-"));  // 12x, 117 or 92
    if (tag.size() < 2 || !name.ends_with(".dist-info")) continue;
    cupy.version = before(after(name, "-"), ".dist-info");
    cupy.cuda = Version::leading(fmt::format("{}.{}", tag.substr(0, tag.size() - 1), tag.back()));
  }
  if (cupy.cuda.empty()) cupy.cuda = conda_cuda_major(site, "cupy");
  try {
    const Value wheel = parse_json_value(read_file(cupy.folder / ".data/_wheel.json").value_or("{}"));
    if (cupy.cuda.empty()) cupy.cuda = Version::leading(wheel["cuda"].text());
    cupy.cudnn = Version::leading(wheel["cudnn"]["version"].text());
  } catch (const Error&) {
    return;  // CuPy calls that file internal, and the name has already given the CUDA version.
  }
}

void read_onnxruntime(Framework& runtime, const fs::path& site) {
  const std::string source = read_or_empty(runtime.folder / "capi/build_and_package_info.py");
  const fs::path provider = runtime.folder / "capi/libonnxruntime_providers_cuda.so";
  runtime.version = assigned(source, "__version__");
  if (runtime.version.empty()) runtime.version = distribution_version(site, "onnxruntime*");
  // The CPU wheel overwrites this file and leaves the provider behind, so the file has the last word.
  runtime.cuda = source.empty() ? needed_major(provider, "libcudart")
                                : Version::leading(assigned(source, "cuda_version")).release();
  if (runtime.cuda.empty() && !source.empty() && assigned(source, "package_name") == "onnxruntime-gpu") {
    runtime.cuda = needed_major(provider, "libcudart");
  }
  if (runtime.cuda.empty()) runtime.cuda = conda_cuda_major(site, "onnxruntime");
  runtime.cudnn = needed_major(provider, "libcudnn");
  if (runtime.cudnn.empty()) runtime.cudnn = cudnn_in_metadata(site, "onnxruntime_gpu").head(1);
}

struct Reader {
  const char* name;
  void (*read)(Framework&, const fs::path& site);
};
constexpr std::array<Reader, 6> readers{{{"torch", read_torch},
                                         {"paddle", read_paddle},
                                         {"tensorflow", read_tensorflow},
                                         {"jax", read_jax},
                                         {"cupy", read_cupy},
                                         {"onnxruntime", read_onnxruntime}}};

}  // namespace

std::string Framework::describe() const {
  const std::string build =
      cuda.empty() ? "no CUDA" : fmt::format("CUDA {}{}", cuda, cuda.size() == 1 ? ".x" : "");
  return fmt::format("{}{}{} ({})", name, version.empty() ? "" : " ", before(version, "+"), build);
}

std::vector<Framework> frameworks_of(const Python& python) {
  std::vector<Framework> frameworks;
  for (const Reader& reader : readers) {
    for (const fs::path& site : python.site_folders) {
      Framework framework{.name = reader.name, .folder = site / reader.name};
      if (!is_file(framework.folder / "__init__.py")) continue;
      reader.read(framework, site);
      if (framework.cuda.empty()) framework.cudnn = {};
      frameworks.push_back(std::move(framework));
      break;
    }
  }
  return frameworks;
}

}  // namespace cudaenv::python
