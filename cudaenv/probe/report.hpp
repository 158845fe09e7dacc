#pragma once

#include <optional>
#include <vector>

#include "base/files.hpp"
#include "compat/limits.hpp"

namespace cudaenv {

/// cudaenv(1) defines these.
enum class Status { ok, absent, foreign, unreachable, mismatch, broken };
std::string_view name_of(Status status);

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

struct DriverReport {
  std::string version;  ///< The kernel module's, such as 550.54.14.
  Version supported;    ///< The newest CUDA that libcuda supports.
  fs::path library;
  int error = 0;        ///< The first failing call's code.
  std::string failure;  ///< How the probe ended, if it crashed or hung.
  int devices = 0;      ///< Counted only when asked for, since that wakes the GPUs.
  int capability = 0;   ///< The first GPU's, as major * 10 + minor.
  std::string device_name;
  DriverFit fit = DriverFit::unknown;
  std::string message;

  bool present() const { return !version.empty() || !supported.empty(); }
};

/// What counts as a failure, beside `mismatch` and `broken`.
struct Criteria {
  Strings required;
  bool allow_unreachable = false;
  bool allow_incompatible = false;

  bool fails(const ComponentReport& component) const;
};

struct Report {
  std::vector<ComponentReport> components;
  DriverReport driver;

  const ComponentReport* find(std::string_view component) const;
  bool components_pass(const Criteria& criteria) const;
  /// A driver that is too old fails; having none does not.
  bool passes(const Criteria& criteria) const {
    return components_pass(criteria) && driver.fit != DriverFit::too_old;
  }
};

}  // namespace cudaenv
