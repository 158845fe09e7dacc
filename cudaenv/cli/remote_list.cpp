#include "cli/remote_list.hpp"

#include "cli/installing.hpp"
#include "compat/limits.hpp"
#include "compat/runfiles.hpp"

namespace cudaenv::cli {
namespace {

/// By X.Y, then by source: its newest update.
using Offers = std::map<Version, std::map<std::string, install::Release>>;

Cell verdict_on(const Version& release, const machine::DriverFacts& driver) {
  switch (driver.fit(release)) {
    case compat::DriverFit::fits:
      return {"runs", Colour::green};
    case compat::DriverFit::limited:
      return {"runs, but not its PTX", Colour::yellow};
    case compat::DriverFit::too_old:
      return {"needs " + compat::oldest_driver_for(release), Colour::red};
    case compat::DriverFit::unknown:
      break;
  }
  return {driver.present() ? "unknown" : "none here"};
}

Value offers_json(const Offers& offers, const machine::DriverFacts& driver) {
  Value releases = Value::list();
  for (const auto& [release, sources] : offers) {
    Value offered = Value::table();
    for (const auto& [name, offer] : sources)
      offered.set(name,
                  Value::table({{"version", offer.version.string()}, {"compiler", offer.has_compiler}}));
    releases.push(Value::table(
        {{"version", release.string()}, {"driver", to_string(driver.fit(release))}, {"sources", offered}}));
  }
  return Value::table({{"releases", releases}});
}

std::vector<Row> rows_of(const Offers& offers, const Strings& answered, const machine::DriverFacts& driver) {
  std::vector<Row> rows{{{"CUDA"}}};
  for (const std::string& name : answered) rows[0].push_back({name});
  rows[0].push_back({"driver"});
  for (const auto& [release, sources] : offers) {
    Row& row = rows.emplace_back(Row{{release.string()}});
    for (const std::string& name : answered) {
      const auto offer = sources.find(name);
      row.push_back({offer == sources.end() ? "-"
                                            : fmt::format("{}{}", offer->second.version,
                                                          offer->second.has_compiler ? "" : " (no nvcc)")});
    }
    row.push_back(verdict_on(release, driver));
  }
  return rows;
}

}  // namespace

int list_remote(Context& context, const Arguments& arguments) {
  const install::InstallContext install_context = install_context_for(context, arguments);
  install::Planner planner = planner_for(install_context, arguments);
  Offers offers;
  Strings answered;
  for (const std::string& name : planner.order()) {
    try {
      for (const install::Release& release : planner.source(name).releases()) {
        install::Release& newest = offers[release.version.release()][name];
        if (release.version > newest.version) newest = release;
      }
      answered.push_back(name);
    } catch (const Error& error) {
      context.console.warn(fmt::format("passed over {}: {}", name, error.what()));
    }
  }
  if (answered.empty()) throw Error("no source answered", "check the network, or give --mirror");
  arguments.has("json") ? context.console.print_json(offers_json(offers, install_context.driver))
                        : context.console.print_table(rows_of(offers, answered, install_context.driver));
  if (!arguments.has("json") && !offers.empty() && compat::needs_runfile(offers.begin()->first))
    context.console.warn(
        "nvcc before 11.4 comes only in NVIDIA's runfile; `cudaenv install X.Y` names the file and its page");
  return exit_done;
}

}  // namespace cudaenv::cli
