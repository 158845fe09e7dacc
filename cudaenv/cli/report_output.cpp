#include "cli/report_output.hpp"

#include "cluster/task.hpp"
#include "toolkit/catalogue.hpp"

namespace cudaenv::cli {
namespace {

Cell cell_of(const probe::DriverReport& driver, const probe::Criteria& criteria) {
  if (driver.status == probe::DriverStatus::ok) return {"ok", Colour::green};
  const bool is_wrong = criteria.fails(driver) || driver.status == probe::DriverStatus::unusable;
  return {driver.status == probe::DriverStatus::absent ? "no GPU"
                                                       : replace_all(to_string(driver.status), "-", " "),
          is_wrong ? Colour::red : Colour::yellow};
}

Value json_of(const probe::DriverReport& driver) {
  const machine::DriverFacts& facts = driver.facts;
  Value gpus = Value::list();
  for (const compat::Gpu& gpu : facts.gpus)
    gpus.push(Value::table({{"name", gpu.name}, {"capability", compat::capability_text(gpu.capability)}}));
  return Value::table({{"status", to_string(driver.status)},
                       {"version", Value::text_or_null(facts.kernel_version)},
                       {"cuda", Value::text_or_null(facts.supported.string())},
                       {"path", Value::text_or_null(real_path(facts.library()).string())},
                       {"fit", to_string(driver.fit)},
                       {"error", facts.status == 0 ? Value() : Value(facts.status)},
                       {"failure", Value::text_or_null(facts.failure)},
                       {"gpus", gpus},
                       {"message", driver.message}});
}

Value json_of(const probe::ComponentReport& component) {
  Value json = Value::table({{"status", to_string(component.status)},
                             {"version", Value::text_or_null(component.version.string())},
                             {"path", Value::text_or_null(component.path.string())}});
  if (!component.detail.empty()) json.set("detail", component.detail);
  if (!component.offender.empty()) json.set("offender", component.offender.string());
  if (component.status == probe::Status::foreign)
    json.set("compatible", component.compatible ? Value(*component.compatible) : Value());
  if (!component.python_path.empty()) {
    json.set("python", Value::table({{"version", Value::text_or_null(component.python_version.string())},
                                     {"path", component.python_path.string()}}));
  }
  return json;
}

}  // namespace

void print_report(const Context& context, const probe::Report& report, const probe::Criteria& criteria) {
  const std::string home = context.places.home.string() + '/';
  const auto shorten = [&](const std::string& text) {
    return home.size() > 2 ? replace_all(' ' + text, ' ' + home, " ~/").substr(1) : text;
  };
  std::vector<Row> rows;
  for (const probe::ComponentReport& component : report.components) {
    Colour colour = component.status == probe::Status::ok ? Colour::green : Colour::yellow;
    if (criteria.fails(component)) colour = Colour::red;
    const bool is_required = includes(criteria.required, component.component) && criteria.fails(component);
    const std::string detail = component.detail.empty() ? component.path.string() : component.detail;
    rows.push_back({{std::string(to_string(component.status)), colour},
                    {toolkit::title_of(component.component)},
                    {component.version.string()},
                    {fmt::format("{}{}", is_required ? "(required) " : "", shorten(detail))}});
  }
  rows.push_back({cell_of(report.driver, criteria), {shorten(report.driver.message)}});
  context.console.print_table(rows, "  ");
  for (const probe::ComponentReport& component : report.components) {
    if (component.python_path.empty()) continue;
    context.console.warn(
        shorten(fmt::format("Python will load {} instead, since the interpreter's own RPATH beats any switch",
                            component.python_path)));
  }
}

Value json_of(const Context& context, const probe::Report& report, bool ok, const Value& selected) {
  Value components = Value::table();
  for (const probe::ComponentReport& component : report.components)
    components.set(component.component, json_of(component));
  const std::optional<long long> rank = cluster::task_rank(context.environment);
  return Value::table({{"ok", ok},
                       {"host", host_name()},
                       {"rank", rank ? Value(*rank) : Value()},
                       {"selected", selected},
                       {"components", components},
                       {"driver", json_of(report.driver)}});
}

Strings gpu_warnings(const Context& context, const probe::Report& report, const Version& release) {
  compat::Gpus gpus;
  try {
    gpus = context.named_gpus({});
  } catch (const Error& error) {
    return {error.one_line()};
  }
  if (gpus.empty()) gpus = machine::gpus_of_machine(report.driver.facts);
  Strings warnings{compat::cuda_misfit(release, gpus)};
  if (const probe::ComponentReport* cudnn = report.find("cudnn"); cudnn != nullptr && !cudnn->is_pythons)
    warnings.push_back(compat::cudnn_misfit(cudnn->version, gpus));
  std::erase_if(warnings,
                [&](const std::string& warning) { return contains(report.driver.message, warning); });
  return warnings;
}

}  // namespace cudaenv::cli
