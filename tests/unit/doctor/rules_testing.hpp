#pragma once

// Machines made by hand for the rules. None of their paths exists.

#include "doctor/diagnosis.hpp"
#include "testing.hpp"

namespace cudaenv::doctor {

/// A whole toolkit in /no/cuda-X.Y, named `system-X.Y`.
KnownInstall toolkit_of(const Version& release);
/// A framework in /no/site that has loaded nothing.
Import import_of(const std::string& name, const Version& cuda);
/// Makes that toolkit the one on PATH.
void put_on_path(Facts& facts, const Install& toolkit);
/// Makes it all of LD_LIBRARY_PATH.
void set_library_path(Facts& facts, const fs::path& folder);
/// An RTX 3090 under driver 570, with CUDA 12.8 on PATH, 11.8 beside it, gcc 12, torch for 12.8 and the hook.
Facts sound_facts();

/// Runs `action` on a thread whose system calls may not reach a file or start a process, and fails the test
/// if it tried.
void without_io(const std::function<void()>& action);
/// `SEVERITY CODE: FIX` for each, joined by ` | `.
std::string summary_of(const Findings& findings);

struct RuleCase {
  const char* name;
  void (*change)(Facts& facts);  ///< What differs from `sound_facts`.
  const char* findings;          ///< The summary of all that `diagnose` gives.
};
void check_cases(std::initializer_list<RuleCase> cases);

}  // namespace cudaenv::doctor
