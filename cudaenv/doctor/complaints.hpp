#pragma once

// Messages in a program's own words: a part of the stack and a complaint about it, in either order.

#include "doctor/messages.hpp"

namespace cudaenv::doctor {

struct Complaint {
  const MessageFamily* family = nullptr;
  std::string_view line;
  std::string part;  ///< Its first word, as the log has it.
};

/// The first that belongs to an error. With no error after it, any other counts too. One that
/// suggests a cause goes before one that only says what failed.
std::optional<Complaint> first_complaint(std::string_view lines);

}  // namespace cudaenv::doctor
