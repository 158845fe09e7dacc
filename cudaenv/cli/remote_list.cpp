#include "cli/remote_list.hpp"

#include "cli/installing.hpp"
#include "compat/limits.hpp"

namespace cudaenv {
namespace {

/// By X.Y, then by source: its newest update.
using Offers = std::map<Version, std::map<std::string, Release>>;

struct Verdict {
  const char* code;
  Cell cell;
};

Verdict verdict_on(const Version& release, const Version& driver) {
  switch (driver.empty() ? DriverFit::unknown : fit_of_driver(driver, release)) {
    case DriverFit::fits:
      return {"fits", {"runs", Colour::green}};
    case DriverFit::limited:
      return {"limited", {"runs, but not its PTX", Colour::yellow}};
    case DriverFit::too_old:
      return {"too-old", {"needs " + oldest_driver_for(release), Colour::red}};
    case DriverFit::unknown:
      break;
  }
  return {"unknown", {driver.empty() ? "none here" : "unknown"}};
}

Value json_of(const Offers& offers, const Version& driver) {
  Value releases = Value::list();
  for (const auto& [release, sources] : offers) {
    Value offered = Value::table();
    for (const auto& [name, offer] : sources)
      offered.set(name,
                  Value::table({{"version", offer.version.string()}, {"compiler", offer.has_compiler}}));
    releases.push(Value::table(
        {{"version", release.string()}, {"driver", verdict_on(release, driver).code}, {"sources", offered}}));
  }
  return Value::table({{"releases", releases}});
}

std::vector<Row> rows_of(const Offers& offers, const Strings& answered, const Version& driver) {
  std::vector<Row> rows{{{"CUDA"}}};
  for (const std::string& name : answered) rows[0].push_back({name});
  rows[0].push_back({"driver"});
  for (const auto& [release, sources] : offers) {
    Row& row = rows.emplace_back(Row{{release.string()}});
    for (const std::string& name : answered) {
      const auto offer = sources.find(name);
      row.push_back({offer == sources.end()
                         ? "-"
                         : cat(offer->second.version, offer->second.has_compiler ? "" : " (no nvcc)")});
    }
    row.push_back(verdict_on(release, driver).cell);
  }
  return rows;
}

}  // namespace

int list_remote(Context& context, const Arguments& arguments) {
  const Workshop workshop = workshop_for(context, arguments);
  Planner planner = planner_for(workshop, arguments);
  Offers offers;
  Strings answered;
  for (const std::string& name : planner.order()) {
    try {
      for (const Release& release : planner.source(name).releases()) {
        Release& newest = offers[release.version.release()][name];
        if (release.version > newest.version) newest = release;
      }
      answered.push_back(name);
    } catch (const Error& error) {
      context.console.warn(cat("passed over ", name, ": ", error.what()));
    }
  }
  if (answered.empty()) throw Error("no source answered", "check the network, or give --mirror");
  arguments.has("json") ? context.console.print_json(json_of(offers, workshop.driver))
                        : context.console.print_table(rows_of(offers, answered, workshop.driver));
  return exit_done;
}

}  // namespace cudaenv
