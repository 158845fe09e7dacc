#pragma once

// The shell, make and the compilers end their complaints in the user's language.

#include <string_view>

namespace cudaenv::doctor {

struct Translation {
  std::string_view local;
  std::string_view english;
};
/// The complaint of theirs with which a line ends, if it is not in English; else null.
const Translation* translation_ending(std::string_view line);

}  // namespace cudaenv::doctor
