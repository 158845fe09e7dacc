#pragma once

#include <string>
#include <vector>

#include "doctor/pattern.hpp"

namespace cudaenv::doctor {

/// Messages that mean the same thing. messages.toml describes the fields.
struct MessageFamily {
  std::string meaning;
  Strings causes;
  Strings notes;
  std::string about;
  std::string fix;
  bool weak = false;
  std::vector<Pattern> patterns;
};

/// The more specific come first.
const std::vector<MessageFamily>& message_families();

}  // namespace cudaenv::doctor
