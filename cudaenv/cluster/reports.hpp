#pragma once

// The reports of `verify --json` from the tasks of a job: telling them apart, and comparing them.

#include "base/environment.hpp"

namespace cudaenv::cluster {

/// This process's rank in an MPI, Slurm or torchrun job.
std::optional<long long> task_rank(const Environment& environment);

using ReportFields = std::map<std::string, std::string>;

struct TaskReport {
  std::string host;
  std::optional<long long> rank;
  std::string source;  ///< The file that it came from.
  bool ok = false;
  ReportFields facts;

  /// `node7 (rank 3)`
  std::string label() const;
};

/// The reports in a stream, past a launcher's own lines and labels. A damaged report is bad input.
std::vector<TaskReport> parse_reports(std::string_view text, const std::string& source, bool with_paths);

struct Group {
  std::vector<TaskReport> members;
  /// Each fact in which this group departs from the largest: its own value, then that group's.
  std::map<std::string, std::pair<std::string, std::string>> differences;
};

/// Identical reports together, the largest group first. Of two equal ones, the passing one leads.
std::vector<Group> group_reports(std::vector<TaskReport> reports);

}  // namespace cudaenv::cluster
