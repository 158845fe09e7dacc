#include "cli/describing.hpp"

#include "toolkit/catalogue.hpp"

namespace cudaenv::cli {
namespace {

Value table_of(const toolkit::Versions& versions) {
  Value table = Value::table();
  for (const auto& [component, version] : versions) table.set(component, version.string());
  return table;
}

Strings frameworks_where(const std::vector<python::Framework>& frameworks,
                         const std::function<bool(const Version&)>& holds) {
  Strings names;
  for (const python::Framework& framework : frameworks) {
    if (!framework.cuda.empty() && holds(framework.cuda)) names.push_back(framework.name);
  }
  return names;
}

Strings fitted_by(const toolkit::Install& toolkit, const std::vector<python::Framework>& frameworks) {
  return frameworks_where(frameworks, [&](const Version& cuda) { return toolkit.release.starts_with(cuda); });
}

std::vector<toolkit::Install> in_listing_order(std::vector<toolkit::Install> installs) {
  std::ranges::sort(installs, {}, [](const toolkit::Install& install) {
    return std::tuple(!install.is_toolkit(), install.release, install.name);
  });
  return installs;
}

}  // namespace

std::string headline(const toolkit::Install& install, const Places& places) {
  return fmt::format("CUDA {} ({}, {})", install.release, to_string(install.kind), places.show(install.root));
}

Value json_of(const toolkit::Install& install) {
  const Version version = install.is_toolkit() || install.components.empty()
                              ? install.release
                              : install.components.begin()->second;
  Value json = Value::table({{"name", Value::text_or_null(install.name)},
                             {"version", version.string()},
                             {"kind", to_string(install.kind)},
                             {"root", install.root.string()},
                             {"components", table_of(install.components)},
                             {"missing", install.missing},
                             {"site", install.from_site}});
  if (!install.built_for.empty()) json.set("built_for", table_of(install.built_for));
  return json;
}

Value json_of(const std::optional<selection::Selection>& selection) {
  if (!selection) return {};
  Value json = json_of(selection->toolkit());
  Value addons = Value::table();
  for (const auto& [component, addon] : selection->combination.addons) {
    addons.set(component, Value::table({{"name", addon.name},
                                        {"version", addon.version_of(component).string()},
                                        {"root", addon.root.string()}}));
  }
  json.set("addons", addons);
  json.set("origin", to_string(selection->choice.origin));
  json.set("request", selection->choice.request.text());
  json.set("file", Value::text_or_null(selection->choice.file.string()));
  return json;
}

Value json_of(const std::vector<python::Framework>& frameworks) {
  Value list = Value::list();
  for (const python::Framework& framework : frameworks) {
    list.push(Value::table({{"name", framework.name},
                            {"version", framework.version},
                            {"cuda", Value::text_or_null(framework.cuda.string())},
                            {"cudnn", Value::text_or_null(framework.cudnn.string())},
                            {"path", framework.folder.string()}}));
  }
  return list;
}

Value json_of(const std::vector<toolkit::Install>& installs,
              const std::vector<python::Framework>& frameworks) {
  Value toolkits = Value::list();
  Value addons = Value::list();
  for (const toolkit::Install& install : in_listing_order(installs)) {
    Value json = json_of(install);
    if (install.is_toolkit()) json.set("fits", Value::list_of(fitted_by(install, frameworks)));
    (install.is_toolkit() ? toolkits : addons).push(json);
  }
  return Value::table({{"toolkits", toolkits}, {"addons", addons}});
}

std::string fit_of(const toolkit::Install& toolkit, const std::vector<python::Framework>& frameworks) {
  if (const Strings exact = fitted_by(toolkit, frameworks); !exact.empty())
    return "fits " + join(exact, ", ");
  const Strings near =
      frameworks_where(frameworks, [&](const Version& cuda) { return toolkit.release[0] == cuda[0]; });
  return near.empty() ? "" : "same major as " + join(near, ", ");
}

Strings notes_on(const SwitchPlan& plan, const Places& places) {
  Strings notes;
  if (!plan.selection) return notes;
  if (!plan.selection->reason.empty()) notes.push_back(plan.selection->reason);
  for (const auto& [component, addon] : plan.selection->combination.addons) {
    notes.push_back(
        fmt::format("{} {} comes from {} ({}){}", toolkit::title_of(component), addon.version_of(component),
                    addon.name, places.show(addon.root),
                    plan.choice.request.addons.contains(component) ? "" : ", since this toolkit has none"));
  }
  append(notes, plan.activation.notes);
  return notes;
}

Strings module_warnings(const SwitchPlan& plan) {
  if (!plan.selection) return {};
  for (const std::string& module : split(plan.base.get("LOADEDMODULES"), ':')) {
    const Version version = Version::leading(after(module, "/"));
    if (!is_one_of(lower(before(module, "/")), {"cuda", "cudatoolkit", "cudacore"}) ||
        version.agrees_with(plan.selection->toolkit().release))
      continue;
    return {fmt::format(
        "CUDA {} goes ahead of the loaded module {}; `cudaenv use system` leaves it to the module",
        plan.selection->toolkit().release, module)};
  }
  return {};
}

void print_installs(const Context& context, const std::vector<toolkit::Install>& installs,
                    const std::string& selected, const std::vector<python::Framework>& frameworks) {
  std::vector<Row> rows{{{""}, {"NAME"}, {"CUDA"}, {"NVCC"}, {"CUDNN"}, {"NCCL"}, {"WHERE"}}};
  for (const toolkit::Install& install : in_listing_order(installs)) {
    const auto cell = [](const Version& version) { return Cell{version.empty() ? "-" : version.string()}; };
    Strings remarks;
    if (install.missing) remarks.emplace_back("missing");
    if (!selection::runs_on(install, host_processor())) remarks.push_back("for " + install.processor);
    if (install.from_site) remarks.emplace_back("site");
    if (const std::string fit = fit_of(install, frameworks); !fit.empty()) remarks.push_back(fit);
    const bool is_selected = install.name == selected;
    rows.push_back({{is_selected ? "*" : ""},
                    {install.name, is_selected ? Colour::green : Colour::none},
                    cell(install.release),
                    cell(install.version_of("nvcc")),
                    cell(install.version_of("cudnn")),
                    cell(install.version_of("nccl")),
                    {context.places.show(install.root) +
                         (remarks.empty() ? "" : fmt::format("  ({})", join(remarks, "; "))),
                     install.missing ? Colour::red : Colour::none}});
  }
  context.console.print_table(rows);
}

}  // namespace cudaenv::cli
