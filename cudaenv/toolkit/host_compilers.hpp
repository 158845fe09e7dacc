#pragma once

#include <optional>
#include <vector>

#include "base/environment.hpp"
#include "compat/limits.hpp"
#include "toolkit/install.hpp"

namespace cudaenv::toolkit {

struct HostCompiler {
  fs::path path;
  bool is_clang = false;
  int version = 0;      ///< The major.
  bool has_cxx = true;  ///< A gcc that was installed without its g++ has no cc1plus, which nvcc needs.

  /// `gcc 12`
  std::string describe() const;
  /// The toolkit's highest accepted major for this family; 0 when unknown.
  int limit_in(const Install& toolkit) const { return is_clang ? toolkit.max_clang : toolkit.max_gcc; }
  bool too_new_for(const Install& toolkit) const {
    return limit_in(toolkit) != 0 && version > limit_in(toolkit);
  }
  /// Why that toolkit's nvcc cannot use it; empty when it can.
  std::string misfit(const Install& toolkit) const;
  /// The C and the C++ driver of the same compiler; the path itself where there is no such sibling.
  fs::path c_driver() const;
  fs::path cxx_driver() const;
};

/// From a value as CC or `-ccbin` takes it: a name, a path, a folder, or `ccache gcc`. The compiler is
/// run only when the files around it do not show its version and its C++ half.
std::optional<HostCompiler> identify_compiler(const std::string& value, const Environment& environment);

/// The C++ compilers that the toolkit accepts, best first: on PATH, in gcc-toolsets, in conda
/// environments, and those that cudaenv installed.
std::vector<HostCompiler> compilers_for(const Install& toolkit, const Environment& environment);

/// The glibc whose headers the system's compilers use.
Version glibc_of_headers();
/// How those clash with a toolkit's crt/math_functions.h, unless it has been patched.
std::optional<compat::GlibcBreak> glibc_clash(const Version& release, const fs::path& math_header);

/// The option by which nvcc is given its host compiler.
inline bool is_ccbin(std::string_view option) { return is_one_of(option, {"-ccbin", "--compiler-bindir"}); }

}  // namespace cudaenv::toolkit
