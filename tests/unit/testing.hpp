#pragma once

#define DOCTEST_CONFIG_SUPER_FAST_ASSERTS
#include <doctest/doctest.h>

#include <ostream>

#include "base/error.hpp"
#include "base/version.hpp"

namespace cudaenv::inline base {

inline std::ostream& operator<<(std::ostream& stream, const Version& version) {
  return stream << version.string();
}

/// The message and next step of the Error that `action` throws; empty when it throws none.
template <typename Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.one_line();
  }
  return {};
}

}  // namespace cudaenv::inline base
