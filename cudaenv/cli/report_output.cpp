#include "cli/report_output.hpp"

#include "cluster/task.hpp"
#include "toolkit/catalogue.hpp"

namespace cudaenv {
namespace {

std::string_view status_of(const DriverReport& driver) {
  if (!driver.present()) return "absent";
  if (driver.fit == DriverFit::fits) return "ok";
  if (driver.fit == DriverFit::limited) return "limited";
  return driver.fit == DriverFit::too_old ? "too-old" : "unknown";
}

Value json_of(const ComponentReport& component) {
  Value json = Value::table({{"status", name_of(component.status)},
                             {"version", Value::text_or_null(component.version.string())},
                             {"path", Value::text_or_null(component.path.string())}});
  if (!component.detail.empty()) json.set("detail", component.detail);
  if (!component.offender.empty()) json.set("offender", component.offender.string());
  if (component.status == Status::foreign)
    json.set("compatible", component.compatible ? Value(*component.compatible) : Value());
  if (!component.python_path.empty()) {
    json.set("python", Value::table({{"version", Value::text_or_null(component.python_version.string())},
                                     {"path", component.python_path.string()}}));
  }
  return json;
}

}  // namespace

void print_report(const Context& context, const Report& report, const Criteria& criteria) {
  const std::string home = context.places.home.string() + '/';
  const auto shorten = [&](const std::string& text) {
    return home.size() > 2 ? replace_all(' ' + text, ' ' + home, " ~/").substr(1) : text;
  };
  std::vector<Row> rows;
  for (const ComponentReport& component : report.components) {
    Colour colour = component.status == Status::ok ? Colour::green : Colour::yellow;
    if (criteria.fails(component)) colour = Colour::red;
    const bool is_required = includes(criteria.required, component.component) && criteria.fails(component);
    const std::string detail = component.detail.empty() ? component.path.string() : component.detail;
    rows.push_back({{std::string(name_of(component.status)), colour},
                    {title_of(component.component)},
                    {component.version.string()},
                    {cat(is_required ? "(required) " : "", shorten(detail))}});
  }
  const DriverReport& driver = report.driver;
  const Cell verdict =
      driver.fit == DriverFit::fits ? Cell{"ok", Colour::green} : Cell{"note", Colour::yellow};
  rows.push_back(
      {driver.fit == DriverFit::too_old ? Cell{"too old", Colour::red} : verdict, {driver.message}});
  context.console.print_table(rows, "  ");
  for (const ComponentReport& component : report.components) {
    if (component.python_path.empty()) continue;
    context.console.warn(shorten(cat("Python will load ", component.python_path,
                                     " instead, since the interpreter's own RPATH beats any switch")));
  }
}

Value json_of(const Context& context, const Report& report, bool ok, const Value& selected) {
  Value components = Value::table();
  for (const ComponentReport& component : report.components)
    components.set(component.component, json_of(component));
  const DriverReport& driver = report.driver;
  const std::optional<long long> rank = task_rank(context.environment);
  return Value::table({{"ok", ok},
                       {"host", host_name()},
                       {"rank", rank ? Value(*rank) : Value()},
                       {"selected", selected},
                       {"components", components},
                       {"driver", Value::table({{"status", status_of(driver)},
                                                {"version", Value::text_or_null(driver.version)},
                                                {"cuda", Value::text_or_null(driver.supported.string())},
                                                {"path", Value::text_or_null(driver.library.string())},
                                                {"message", driver.message}})}});
}

}  // namespace cudaenv
