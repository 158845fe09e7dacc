#pragma once

#include <optional>
#include <vector>

#include "base/files.hpp"
#include "machine/driver.hpp"

namespace cudaenv::probe {

using compat::DriverFit;
using machine::DriverFacts;

/// cudaenv(1) defines these.
enum class Status { ok, absent, foreign, unreachable, mismatch, broken };
std::string_view to_string(Status status);

struct ComponentReport {
  std::string component;
  Status status = Status::absent;
  Version version;
  fs::path path;                   ///< The real path of what loaded or ran.
  fs::path offender;               ///< The file at fault.
  std::string detail;              ///< Why, for people.
  std::optional<bool> compatible;  ///< For a foreign one: whether it was built for this CUDA major.
  bool is_pythons = false;
  fs::path python_path;  ///< Set when the interpreter's own RPATH gives Python another copy.
  Version python_version;

  void blame(Status fault, const fs::path& file, std::string why);
};

/// cudaenv(1) defines these. Only `ok` and `limited` say that CUDA runs, and only after a GPU answered.
enum class DriverStatus { ok, limited, not_tried, absent, unusable, too_old };
std::string_view to_string(DriverStatus status);

struct DriverReport {
  DriverFacts facts;
  DriverStatus status = DriverStatus::absent;
  DriverFit fit = DriverFit::unknown;
  std::string message;
};

/// What counts as a failure, beside `mismatch` and `broken`.
struct Criteria {
  Strings required;
  bool allow_unreachable = false;
  bool allow_incompatible = false;
  bool needs_usable_gpu = false;  ///< Having no GPU is never a failure.

  bool fails(const ComponentReport& component) const;
  bool fails(const DriverReport& driver) const;
};

struct Report {
  std::vector<ComponentReport> components;
  DriverReport driver;

  const ComponentReport* find(std::string_view component) const;
  bool components_pass(const Criteria& criteria) const;
  bool passes(const Criteria& criteria) const { return components_pass(criteria) && !criteria.fails(driver); }
};

}  // namespace cudaenv::probe
