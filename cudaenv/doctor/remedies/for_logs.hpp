#pragma once

#include "doctor/log_reader.hpp"
#include "doctor/remedies/remedies.hpp"

namespace cudaenv::doctor {

/// For a cause that a log suggests and that no rule has found. It is empty where a guess could do harm.
Remedy remedy_for_log(const Facts& facts, const LogMatch& match, const std::string& code);
/// Whether a family's `fix` may start with this word.
bool is_remedy_verb(const std::string& verb);
/// For a build whose `named_root` will not do. Empty if no toolkit here has what it seeks.
Remedy replace_named_root(const Facts& facts, const LogMatch& match);

}  // namespace cudaenv::doctor
