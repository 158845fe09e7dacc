#include "loader/elf.hpp"

#include "loader/mapped_file.hpp"

namespace cudaenv::loader {
namespace {

constexpr std::size_t most_entries = 4096;  // Of dynamic tags or versions; real files have dozens.

struct GnuHashHeader {
  std::uint32_t buckets;
  std::uint32_t first_symbol;
  std::uint32_t bloom_words;
  std::uint32_t bloom_shift;
};

/// DT_GNU_HASH: buckets of chains, each ended by a set low bit.
class GnuHash {
 public:
  explicit GnuHash(std::string_view table)
      : header_(record_at<GnuHashHeader>(table, 0).value_or(GnuHashHeader{})),
        words_(slice(table, sizeof(GnuHashHeader) + std::uint64_t{header_.bloom_words} * 8)) {}

  bool usable() const { return header_.buckets != 0 && header_.buckets <= words_.size() / 4; }

  /// The range of symbols that could have this name.
  std::pair<std::uint64_t, std::uint64_t> candidates(std::string_view name) const {
    std::uint32_t hash = 5381;
    for (const char c : name) hash = hash * 33 + static_cast<unsigned char>(c);
    const std::uint64_t first = word(hash % header_.buckets);
    return {first, chain_end(first)};
  }

  std::uint64_t symbol_count() const {
    std::uint32_t last_chain = 0;
    for (std::uint32_t bucket = 0; bucket < header_.buckets; ++bucket)
      last_chain = std::max(last_chain, word(bucket));
    return std::max<std::uint64_t>(header_.first_symbol, chain_end(last_chain));
  }

 private:
  std::uint32_t word(std::uint64_t index) const {
    return record_at<std::uint32_t>(words_, index * 4).value_or(1);
  }

  std::uint64_t chain_end(std::uint64_t symbol) const {
    if (symbol == 0 || symbol < header_.first_symbol) return symbol;
    while ((word(header_.buckets + symbol - header_.first_symbol) & 1U) == 0) ++symbol;
    return symbol + 1;
  }

  GnuHashHeader header_;
  std::string_view words_;
};

}  // namespace

Elf::Elf(std::string_view bytes) : bytes_(bytes) {
  const auto header = record_at<Elf64_Ehdr>(bytes, 0);
  if (!header || !bytes.starts_with(ELFMAG) || header->e_ident[EI_CLASS] != ELFCLASS64 ||
      header->e_ident[EI_DATA] != ELFDATA2LSB) {
    return;
  }
  valid_ = true;
  header_ = *header;
  for (std::uint64_t i = 0; i < header_.e_phnum; ++i) {
    const auto segment = record_at<Elf64_Phdr>(slice(bytes, header_.e_phoff), i * sizeof(Elf64_Phdr));
    if (segment) segments_.push_back(*segment);
  }
  const auto dynamic = std::ranges::find(segments_, Elf64_Word{PT_DYNAMIC}, &Elf64_Phdr::p_type);
  if (dynamic == segments_.end()) return;
  const std::string_view entries = slice(bytes, dynamic->p_offset, dynamic->p_filesz);
  while (dynamic_.size() < most_entries) {
    const auto entry = record_at<Elf64_Dyn>(entries, dynamic_.size() * sizeof(Elf64_Dyn));
    if (!entry || entry->d_tag == DT_NULL) break;
    dynamic_.push_back(*entry);
  }
  names_ = table(DT_STRTAB);
  symbols_ = table(DT_SYMTAB);
}

std::string Elf::processor() const {
  if (header_.e_machine == EM_X86_64) return "x86_64";
  if (header_.e_machine == EM_AARCH64) return "aarch64";
  return header_.e_machine == EM_PPC64 ? "ppc64le" : "";
}

bool Elf::truncated() const {
  const auto overruns = [&](std::uint64_t offset, std::uint64_t size) {
    return slice(bytes_, offset, size).size() != size;
  };
  return segments_.size() != header_.e_phnum ||
         overruns(header_.e_shoff, std::uint64_t{header_.e_shnum} * header_.e_shentsize) ||
         std::ranges::any_of(segments_, [&](const Elf64_Phdr& segment) {
           return segment.p_type == PT_LOAD && overruns(segment.p_offset, segment.p_filesz);
         });
}

Linkage Elf::linkage() const {
  Linkage linkage;
  for (const Elf64_Dyn& entry : dynamic_) {
    const std::uint64_t value = entry.d_un.d_val;
    if (entry.d_tag == DT_NEEDED) linkage.needed.emplace_back(name_at(value));
    if (entry.d_tag == DT_SONAME) linkage.soname = name_at(value);
    if (entry.d_tag == DT_RPATH) linkage.rpath = name_at(value);
    if (entry.d_tag == DT_RUNPATH) linkage.runpath = name_at(value);
    if (entry.d_tag == DT_FLAGS_1) linkage.skips_default_folders = (value & DF_1_NODEFLIB) != 0;
  }
  if (linkage.runpath) linkage.rpath.reset();
  const auto interpreter = std::ranges::find(segments_, Elf64_Word{PT_INTERP}, &Elf64_Phdr::p_type);
  if (interpreter != segments_.end()) linkage.interpreter = text_at(bytes_, interpreter->p_offset);
  return linkage;
}

std::string_view Elf::section(std::string_view name) const {
  const auto header_of = [&](std::uint64_t index) {
    return record_at<Elf64_Shdr>(slice(bytes_, header_.e_shoff), index * sizeof(Elf64_Shdr))
        .value_or(Elf64_Shdr{});
  };
  const std::string_view names = slice(bytes_, header_of(header_.e_shstrndx).sh_offset);
  for (std::uint64_t index = 0; index < header_.e_shnum; ++index) {
    const Elf64_Shdr header = header_of(index);
    if (before(slice(names, header.sh_name, name.size() + 1), {"\0", 1}) == name) {
      return slice(bytes_, header.sh_offset, header.sh_size);
    }
  }
  return {};
}

std::string_view Elf::exported(std::string_view name) const {
  const GnuHash hash(table(DT_GNU_HASH));
  const auto [first, end] =
      hash.usable() ? hash.candidates(name) : std::pair{std::uint64_t{0}, symbol_count()};
  for (std::uint64_t index = first; index < end; ++index) {
    const auto symbol = symbol_at(index);
    if (!symbol) break;
    if (symbol->st_shndx != SHN_UNDEF && name_at(symbol->st_name) == name) {
      return at_address(symbol->st_value).substr(0, symbol->st_size);
    }
  }
  return {};
}

std::vector<ElfSymbol> Elf::symbols() const {
  const std::map<unsigned, VersionName> names = versions();
  const std::string_view version_numbers = table(DT_VERSYM);
  std::vector<ElfSymbol> all;
  for (std::uint64_t index = 1, count = symbol_count(); index < count; ++index) {
    const auto symbol = symbol_at(index);
    if (!symbol) break;
    if (ELF64_ST_BIND(symbol->st_info) == STB_LOCAL) continue;
    const auto version = names.find(record_at<Elf64_Half>(version_numbers, index * 2).value_or(0) & 0x7fffU);
    all.push_back({.name = name_at(symbol->st_name),
                   .version = version == names.end() ? std::string_view() : version->second.name,
                   .defined = symbol->st_shndx != SHN_UNDEF,
                   .weak = ELF64_ST_BIND(symbol->st_info) == STB_WEAK});
  }
  return all;
}

std::map<std::string, Strings> Elf::needed_versions() const {
  std::map<std::string, Strings> needed;
  for (const auto& [number, version] : versions()) {
    if (!version.library.empty() && !version.weak)
      needed[std::string(version.library)].emplace_back(version.name);
  }
  return needed;
}

Strings Elf::defined_versions() const {
  Strings defined;
  for (const auto& [number, version] : versions()) {
    if (version.library.empty()) defined.emplace_back(version.name);
  }
  return defined;
}

std::string_view Elf::at_address(std::uint64_t address) const {
  for (const Elf64_Phdr& segment : segments_) {
    if (segment.p_type == PT_LOAD && address >= segment.p_vaddr &&
        address - segment.p_vaddr < segment.p_filesz) {
      return slice(slice(bytes_, segment.p_offset), address - segment.p_vaddr);
    }
  }
  return {};
}

std::optional<std::uint64_t> Elf::dynamic_value(std::int64_t tag) const {
  const auto entry = std::ranges::find(dynamic_, tag, &Elf64_Dyn::d_tag);
  return entry == dynamic_.end() ? std::nullopt : std::optional(entry->d_un.d_val);
}

std::string_view Elf::table(std::int64_t tag) const {
  const auto address = dynamic_value(tag);
  return address ? at_address(*address) : std::string_view();
}

std::string_view Elf::name_at(std::uint64_t offset) const { return text_at(names_, offset); }

std::optional<Elf64_Sym> Elf::symbol_at(std::uint64_t index) const {
  return record_at<Elf64_Sym>(symbols_, index * sizeof(Elf64_Sym));
}

std::uint64_t Elf::symbol_count() const {
  // The section knows best: a file that exports nothing has an empty hash table.
  if (const std::string_view listed = section(".dynsym"); !listed.empty())
    return listed.size() / sizeof(Elf64_Sym);
  if (const auto chains = record_at<std::uint32_t>(table(DT_HASH), 4)) return *chains;
  const GnuHash hash(table(DT_GNU_HASH));
  return hash.usable() ? hash.symbol_count() : 0;
}

std::map<unsigned, Elf::VersionName> Elf::versions() const {
  std::map<unsigned, VersionName> names;
  std::size_t budget = most_entries;
  std::string_view rest = table(DT_VERDEF);
  for (; budget > 0; --budget) {
    const auto definition = record_at<Elf64_Verdef>(rest, 0);
    if (!definition) break;
    const auto name = record_at<Elf64_Verdaux>(rest, definition->vd_aux);
    if (name && (definition->vd_flags & VER_FLG_BASE) == 0)
      names[definition->vd_ndx] = {name_at(name->vda_name)};
    rest = definition->vd_next == 0 ? std::string_view() : slice(rest, definition->vd_next);
  }
  for (rest = table(DT_VERNEED); budget > 0; --budget) {
    const auto library = record_at<Elf64_Verneed>(rest, 0);
    if (!library) break;
    for (std::string_view items = slice(rest, library->vn_aux); budget > 1; --budget) {
      const auto item = record_at<Elf64_Vernaux>(items, 0);
      if (!item) break;
      names[item->vna_other] = {name_at(item->vna_name), name_at(library->vn_file),
                                (item->vna_flags & VER_FLG_WEAK) != 0};
      items = item->vna_next == 0 ? std::string_view() : slice(items, item->vna_next);
    }
    rest = library->vn_next == 0 ? std::string_view() : slice(rest, library->vn_next);
  }
  return names;
}

}  // namespace cudaenv::loader
