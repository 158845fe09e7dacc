#include "base/writing.hpp"
#include "cli/commands.hpp"
#include "cli/switch_plan.hpp"

namespace cudaenv::cli {
namespace {

fs::path kernels_folder(const Context& context) {
  if (const Paths chosen = context.environment.folders("JUPYTER_DATA_DIR"); !chosen.empty())
    return chosen[0] / "kernels";
  if (const Paths data = context.environment.folders("XDG_DATA_HOME"); !data.empty())
    return data[0] / "jupyter/kernels";
  if (context.places.home.empty())
    throw Error("HOME is not set, so there is no place for kernels", "set HOME or JUPYTER_DATA_DIR");
  return context.places.home / ".local/share/jupyter/kernels";
}

bool is_kernel_name_character(char c) { return is_letter(c) || is_digit(c) || contains("._-", {&c, 1}); }

Value kernel_spec(const Context& context, const Arguments& arguments, const python::Python& python,
                  const Strings& request, const std::string& title) {
  Strings command{this_program().string(), "exec"};
  append(command, request);
  if (arguments.has("libs")) append(command, {"--libs", arguments.get("libs")});
  append(command, {"--", python.interpreter.string()});
  for (const char* placeholder : {"{connection_file}", "{prefix}", "{resource_dir}"}) {
    if (contains(join(command, " "), placeholder))
      throw bad_input(fmt::format("Jupyter would replace the {} in a path", placeholder),
                      "rename that folder");
  }
  append(command, {"-m", "ipykernel_launcher", "-f", "{connection_file}"});
  Value variables = Value::table();
  for (const char* name : {"CUDAENV_ROOT", "CUDAENV_SITE"}) {
    const std::string& value = context.environment.get(name);
    if (!value.empty())
      variables.set(name, replace_all(absolute_path(value).string(), "$", "$$"));  // Jupyter expands these.
  }
  if (request.empty())
    variables.set(selection::version_variable, "");  // The server's own shell must not override the pins.
  return Value::table({{"argv", Value::list_of(command)},
                       {"display_name", title},
                       {"language", "python"},
                       {"env", variables},
                       {"metadata", Value::table({{"debugger", true}, {"cudaenv", true}})}});
}

int run_kernel(Context& context, const Arguments& arguments) {
  const std::optional<python::Python> python = context.python(arguments);
  if (!python) throw Error("there is no python3 on PATH", "activate an environment, or give --python");
  Strings request;
  std::string cuda = "CUDA by folder";
  if (!arguments.operands.empty()) {
    const SwitchPlan plan = SwitchPlan::prepare(context, arguments);
    request = plan.selection ? words(plan.selection->resolved_request(false)) : Strings{"system"};
    cuda = fmt::format("CUDA {}", plan.selection && request[0] != "auto"
                                      ? plan.selection->toolkit().release.string()
                                      : request[0]);
  }
  std::string name = arguments.get("name");
  if (name.empty()) {
    name = fmt::format("{}-{}", cuda, name_of(python->prefix));
    std::ranges::replace_if(
        name, [](char c) { return !is_kernel_name_character(c); }, '-');
  }
  if (name.starts_with('.') || !std::ranges::all_of(name, is_kernel_name_character)) {
    throw bad_input(fmt::format("`{}` cannot be a kernel's name", name), "use letters, digits and `._-`");
  }
  name = lower(name);
  const fs::path file = kernels_folder(context) / name / "kernel.json";
  if (is_present(file) && !contains(read_or_empty(file), "\"cudaenv\""))
    throw Error(fmt::format("the kernel {} is not cudaenv's", name), "give another --name");

  const std::string title = fmt::format("Python ({}, {})", name_of(python->prefix), cuda);
  const std::string spec = to_json(kernel_spec(context, arguments, *python, request, title)) + '\n';
  make_folders(file.parent_path());
  write_atomically(file, spec);
  if (arguments.has("json")) {
    context.console.print_json(Value::table({{"name", name}, {"path", file.string()}}));
  } else {
    context.console.print(fmt::format("Registered the kernel {} as \"{}\" in {}", name, title,
                                      context.places.show(file.parent_path())));
  }
  if (std::ranges::none_of(python->site_folders,
                           [](const fs::path& site) { return is_folder(site / "ipykernel"); })) {
    context.console.warn(fmt::format(
        "it needs ipykernel: {}",
        dialect::command_line({python->interpreter.string(), "-m", "pip", "install", "ipykernel"})));
  }
  return exit_done;
}

}  // namespace

Command kernel_command() {
  return {
      .name = "kernel",
      .operands = "[REQUEST]",
      .summary = "Register a Jupyter kernel that starts under the selection",
      .options = {{"name", "NAME", "Jupyter's name for it"}, libs_option(), python_option(), json_option()},
      .completes = Completes::requests,
      .most_operands = any_number,
      .run = run_kernel};
}

}  // namespace cudaenv::cli
