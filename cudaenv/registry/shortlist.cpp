#include "registry/shortlist.hpp"

#include <cstring>

#include "base/document.hpp"
#include "loader/mapped_file.hpp"
#include "registry/entry_format.hpp"
#include "registry/store.hpp"

namespace cudaenv {
namespace {

constexpr std::string_view entry_opening = "\n[[install]]\n";
constexpr std::size_t seal_length = 25;

/// It takes eight bytes a step, since it runs over the whole file at every switch.
std::string seal_of(std::string_view text) {
  std::uint64_t sum = document_format;
  for (; text.size() >= sizeof sum; text.remove_prefix(sizeof sum)) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data(), sizeof word);
    sum = ((sum << 23U | sum >> 41U) ^ word) * 0x9e3779b97f4a7c15;
  }
  return cat("# checksum: ", digest(cat(sum, text)), '\n');
}

std::string_view quoted_after(std::string_view text, std::string_view key) {
  return before(after(text, key), "\"");
}

/// Fills in what matching and ranking look at. `sketch` is reused, to spare allocations.
void sketch_entry(std::string_view entry, Install& sketch) {
  sketch.release = {};
  sketch.update.reset();
  sketch.processor.clear();
  sketch.math_headers = sketch.on_its_own = false;
  for (; !entry.empty(); entry = after(entry, "\n")) {
    const std::string_view line = before(entry, "\n");
    const std::string_view key = before(line, " ");
    const std::string_view value = trim(line.substr(std::min(line.size(), key.size() + 3)), "\"");
    if (key == "name") sketch.name = value;
    if (key == "root") sketch.root.assign(value.begin(), value.end());
    if (key == "kind") sketch.kind = kind_named(value).value_or(Kind::pip);
    if (key == "version") sketch.release = Version::leading(value);
    if (key == "update") sketch.update = Version::leading(value)[0];
    if (key == "processor") sketch.processor = value;
    if (key == "math_headers") sketch.math_headers = true;
    if (key == "on_its_own") sketch.on_its_own = true;
    if (key != "components") continue;
    for (const auto& [component, marker] :
         {std::pair("nvcc", " nvcc = \""), std::pair("cudart", " cudart = \"")}) {
      if (contains(value, marker)) {
        sketch.components[component] = Version::leading(quoted_after(value, marker));
      } else {
        sketch.components.erase(component);
      }
    }
  }
}

/// Adds one file's leaders. False when the file cannot be skimmed.
bool skim(std::string_view text, const ShortlistRules& rules, std::vector<std::string_view>& kept) {
  if (text.size() < seal_length) return false;
  const std::string_view seal = text.substr(text.size() - seal_length);
  text.remove_suffix(seal_length);
  if (seal != seal_of(text) || !text.starts_with(cat("format = ", document_format, '\n'))) return false;

  Install sketch;
  Install best;
  std::string_view best_entry;
  for (std::string_view rest = after(text, entry_opening); !rest.empty();) {
    const std::string_view entry = before(rest, entry_opening);
    rest = slice(rest, entry.size() + entry_opening.size());
    if (entry.find('\\') != std::string_view::npos) return false;  // Only the real parser reads escapes.
    sketch_entry(entry, sketch);
    const bool is_wanted = rules.wanted(sketch);
    if (sketch.on_its_own || (is_wanted && sketch.kind == Kind::managed)) {
      kept.push_back(entry);
    } else if (is_wanted && (best_entry.empty() || rules.ranks_above(sketch, best))) {
      best = sketch;
      best_entry = entry;
    }
  }
  if (!best_entry.empty()) kept.push_back(best_entry);
  return true;
}

}  // namespace

std::string sealed(const std::string& text) { return text + seal_of(text); }

std::optional<std::vector<Install>> shortlist(const Places& places, const ShortlistRules& rules) {
  const MappedFile own(Store(places.root).registry_file());
  const MappedFile shared(Store(places.site).registry_file());
  std::vector<Install> installs;
  for (const bool from_site : {false, true}) {
    std::vector<std::string_view> kept;
    if (!is_present(Store(from_site ? places.site : places.root).registry_file())) continue;
    if (!skim((from_site ? shared : own).bytes(), rules, kept)) return std::nullopt;
    for (const std::string_view entry : kept) {
      std::optional<Install> install = install_from(parse_toml(entry));
      if (!install || install->stamp != stamp_of(install->watched) || !is_folder(install->root))
        return std::nullopt;
      const auto user_has = [&](const std::string& text) {
        return contains(own.bytes(), cat(" = \"", text, "\"\n"));
      };
      if (from_site && (user_has(install->name) || user_has(install->root.string()))) return std::nullopt;
      install->from_site = from_site;
      installs.push_back(std::move(*install));
    }
  }
  return installs;
}

}  // namespace cudaenv
