#pragma once

// The messages that `explain` knows. messages.toml describes the fields.

#include "doctor/pattern.hpp"

namespace cudaenv::doctor {

enum class Subject { none, library, linked, symbol, header, identifier, architecture, release, package };

/// Messages that mean the same thing.
struct MessageFamily {
  std::string meaning;
  std::string advice;
  std::string if_defined;
  Strings causes;
  Strings also;
  Strings notes;
  Strings variables;
  Subject about = Subject::none;
  Strings fix;
  std::string next;
  Strings near;
  Strings unless;
  bool weak = false;
  bool unseen = false;
  std::vector<Pattern> patterns;
  std::vector<Strings> parts;  ///< These and the complaints are phrases, as a lower-case glob for each word.
  std::vector<Strings> complaints;
  int within = 0;

  bool may_mean(const std::string& code) const { return includes(causes, code) || includes(also, code); }
};

/// The more specific come first.
const std::vector<MessageFamily>& message_families();

}  // namespace cudaenv::doctor
