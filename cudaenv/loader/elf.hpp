#pragma once

#include <elf.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace cudaenv::loader {

/// What a file tells the loader about its libraries.
struct Linkage {
  std::string soname;
  std::string interpreter;
  Strings needed;
  std::optional<std::string> rpath;
  std::optional<std::string> runpath;
  bool skips_default_folders = false;
};

struct ElfSymbol {
  std::string_view name;
  std::string_view version;  ///< Empty when unversioned.
  bool defined = false;
  bool weak = false;
};

/// Reads a 64-bit little-endian ELF file from bytes that outlive it. Any bytes are safe: what does not
/// fit the file reads as absent.
class Elf {
 public:
  explicit Elf(std::string_view bytes);

  bool valid() const { return valid_; }
  /// `x86_64`, `aarch64` or `ppc64le`; otherwise empty.
  std::string processor() const;
  /// Whether the file is shorter than its own headers say.
  bool truncated() const;
  Linkage linkage() const;
  std::string_view section(std::string_view name) const;
  /// The bytes of an exported function or variable.
  std::string_view exported(std::string_view name) const;
  std::vector<ElfSymbol> symbols() const;
  /// The symbol versions that it requires, by the library that must define them.
  std::map<std::string, Strings> needed_versions() const;
  Strings defined_versions() const;

 private:
  struct VersionName {
    std::string_view name;
    std::string_view library;  ///< Empty for a version that this file defines.
    bool weak = false;
  };

  std::string_view at_address(std::uint64_t address) const;
  std::optional<std::uint64_t> dynamic_value(std::int64_t tag) const;
  std::string_view table(std::int64_t tag) const;
  std::string_view name_at(std::uint64_t offset) const;
  std::optional<Elf64_Sym> symbol_at(std::uint64_t index) const;
  std::uint64_t symbol_count() const;
  std::map<unsigned, VersionName> versions() const;

  std::string_view bytes_;
  bool valid_ = false;
  Elf64_Ehdr header_{};
  std::vector<Elf64_Phdr> segments_;
  std::vector<Elf64_Dyn> dynamic_;
  std::string_view names_;
  std::string_view symbols_;
};

}  // namespace cudaenv::loader
