#include "setup/kernel.hpp"

#include "base/json.hpp"
#include "base/writing.hpp"

namespace cudaenv::setup {
namespace {

fs::path kernels_folder(const Environment& environment, const fs::path& home) {
  if (const Paths chosen = environment.folders("JUPYTER_DATA_DIR"); !chosen.empty())
    return chosen[0] / "kernels";
  if (const Paths data = environment.folders("XDG_DATA_HOME"); !data.empty())
    return data[0] / "jupyter/kernels";
  if (home.empty())
    throw Error("HOME is not set, so there is no place for kernels", "set HOME or JUPYTER_DATA_DIR");
  return home / ".local/share/jupyter/kernels";
}

bool is_barred_from_names(char c) { return !is_letter(c) && !is_digit(c) && !contains("._-", {&c, 1}); }

Json kernel_spec(const activation::SwitchOptions& options, const Strings& request, const std::string& title,
                 const Environment& environment) {
  Strings command{this_program().string(), "exec"};
  append(command, request);
  if (options.libs) append(command, {"--libs", std::string(to_string(*options.libs))});
  append(command, {"--", options.python->interpreter.string()});
  for (const char* placeholder : {"{connection_file}", "{prefix}", "{resource_dir}"}) {
    if (contains(join(command, " "), placeholder))
      throw bad_input(fmt::format("Jupyter would replace the {} in a path", placeholder),
                      "rename that folder");
  }
  append(command, {"-m", "ipykernel_launcher", "-f", "{connection_file}"});
  Json variables = Json::object();
  for (const char* name : {"CUDAENV_ROOT", "CUDAENV_SITE"}) {
    const std::string& value = environment.get(name);
    // Jupyter expands a single dollar.
    if (!value.empty()) variables[name] = replace_all(absolute_path(value).string(), "$", "$$");
  }
  // The server's own shell must not override the pins.
  if (request.empty()) variables[selection::version_variable] = "";
  return {{"argv", command},
          {"display_name", title},
          {"language", "python"},
          {"env", variables},
          {"metadata", {{"debugger", true}, {"cudaenv", true}}}};
}

}  // namespace

Kernel write_kernel(std::string name, const activation::SwitchOptions& options,
                    const Environment& environment, const Places& places) {
  if (!options.python)
    throw Error("there is no python3 on PATH", "activate an environment, or give --python");
  Strings request;
  std::string cuda = "CUDA by folder";
  if (!options.request.empty()) {
    registry::Registry registry(places);
    const activation::SwitchPlan plan = plan_switch(options, environment, places, registry);
    request = words(plan.selection ? plan.selection->resolved_request(false) : "system");
    cuda = "CUDA " +
           (plan.selection && request[0] != "auto" ? plan.selection->toolkit().release.string() : request[0]);
  }
  const std::string python = name_of(options.python->prefix);
  if (name.empty()) {
    name = cuda + '-' + python;
    std::ranges::replace_if(name, is_barred_from_names, '-');
  }
  if (name.starts_with('.') || std::ranges::any_of(name, is_barred_from_names))
    throw bad_input(fmt::format("`{}` cannot be a kernel's name", name), "use letters, digits and `._-`");
  Kernel kernel{lower(name), fmt::format("Python ({}, {})", python, cuda)};
  kernel.file = kernels_folder(environment, places.home) / kernel.name / "kernel.json";
  if (is_present(kernel.file) && !contains(read_or_empty(kernel.file), "\"cudaenv\""))
    throw Error(fmt::format("the kernel {} is not cudaenv's", kernel.name), "give another --name");
  const std::string spec = json_text(kernel_spec(options, request, kernel.title, environment)) + '\n';
  make_folders(kernel.file.parent_path());
  write_atomically(kernel.file, spec);
  return kernel;
}

}  // namespace cudaenv::setup
