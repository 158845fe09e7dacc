#include "probe/report.hpp"

#include <array>

namespace cudaenv::probe {

std::string_view to_string(Status status) {
  constexpr std::array<std::string_view, 6> names{"ok",          "absent",   "foreign",
                                                  "unreachable", "mismatch", "broken"};
  return names.at(static_cast<std::size_t>(status));
}

std::string_view to_string(DriverStatus status) {
  constexpr std::array<std::string_view, 6> names{"ok",     "limited",  "not-tried",
                                                  "absent", "unusable", "too-old"};
  return names.at(static_cast<std::size_t>(status));
}

void ComponentReport::blame(Status fault, const fs::path& file, std::string why) {
  status = fault;
  offender = file;
  detail = std::move(why);
}

bool Criteria::fails(const ComponentReport& component) const {
  const bool is_required = includes(required, component.component);
  switch (component.status) {
    case Status::ok:
      return false;
    case Status::absent:
      return is_required;
    case Status::foreign:
      return is_required || (!allow_incompatible && component.compatible == false);
    case Status::unreachable:
      return is_required || !allow_unreachable || component.component == "nvcc";
    case Status::mismatch:
    case Status::broken:
      break;
  }
  return true;
}

bool Criteria::fails(const DriverReport& driver) const {
  if (driver.status == DriverStatus::unusable) return needs_usable_gpu || driver.fit == DriverFit::too_old;
  return driver.status == DriverStatus::too_old;
}

const ComponentReport* Report::find(std::string_view component) const {
  const auto found = std::ranges::find(components, component, &ComponentReport::component);
  return found == components.end() ? nullptr : &*found;
}

bool Report::components_pass(const Criteria& criteria) const {
  return std::ranges::none_of(components,
                              [&](const ComponentReport& component) { return criteria.fails(component); });
}

}  // namespace cudaenv::probe
