#include "selection/request.hpp"

#include "base/error.hpp"
#include "registry/names.hpp"
#include "toolkit/catalogue.hpp"

namespace cudaenv::selection {
namespace {

constexpr std::size_t longest_request = 4096;
constexpr const char* advice = "write a version such as `12.4`, or a name from `cudaenv list`";

std::string shown(std::string_view word) {
  return fmt::format("`{}{}", word.substr(0, 60), word.size() > 60 ? "…`" : "`");
}

/// Splits into words, without the quotes and the spaces around `=` that people add.
Strings request_words(std::string_view text) {
  std::string plain(text);
  for (const char* mark : {"\"", "'", "“", "”", "‘", "’"}) plain = replace_all(plain, mark, " ");
  plain = replace_all(replace_all(join(words(plain), " "), " =", "="), "= ", "=");
  Strings found = words(replace_all(plain, "==", "="));
  if (found.size() > 1 && lower(found[0]) == "cuda") found.erase(found.begin());
  if (!found.empty() && lower(found[0]).starts_with("cuda=")) found[0].erase(0, 5);
  return found;
}

void read_toolkit(Request& request, const std::string& word) {
  const std::string keyword = lower(word);
  if (const auto version = registry::version_spelled(word)) {
    if (version->size() > 3) throw bad_input(shown(word) + " has too many fields", advice);
    request.type = Request::Type::version;
    request.version = *version;
  } else if (keyword == "latest") {
    request.type = Request::Type::latest;
  } else if (keyword == "auto") {
    request.type = Request::Type::automatic;
  } else if (keyword == "system") {
    request.type = Request::Type::system;
  } else if (contains(word, "/") || word.starts_with('~')) {
    throw bad_input(shown(word) + " is a path, and a request only chooses among registered toolkits",
                    "register it with `cudaenv add PATH`, then give its version or name");
  } else if (registry::is_name_spelling(word) && word.find_first_not_of("0123456789.") != std::string::npos) {
    request.type = Request::Type::name;
    request.name = word;
  } else {
    throw bad_input(shown(word) + " is not a version or a name", advice);
  }
}

void read_addon(Request& request, const std::string& word) {
  const std::string component = lower(before(word, "="));
  std::string wanted(after(word, "="));
  if (const auto version = registry::version_spelled(wanted)) {
    wanted = version->head(3).string();
  } else if (contains(word, "=") && !registry::is_name_spelling(wanted)) {
    throw bad_input(
        shown(word) + " does not give a version",
        fmt::format("write it like `{}={}`", component, toolkit::library_info(component)->addon->example));
  }
  if (lower(wanted) == "none") wanted = "none";
  if (!request.addons.emplace(component, wanted).second)
    throw bad_input(toolkit::title_of(component) + " is asked for twice", "keep one");
}

}  // namespace

bool is_addon_word(std::string_view word) { return toolkit::is_addon(lower(before(word, "="))); }

Strings Request::words() const {
  Strings all{type == Type::version ? version.string() : name};
  if (type == Type::latest) all[0] = "latest";
  if (type == Type::automatic) all[0] = "auto";
  if (type == Type::system) all[0] = "system";
  for (const auto& [component, wanted] : addons)
    all.push_back(wanted.empty() ? component : fmt::format("{}={}", component, wanted));
  return all;
}

Request parse_request(std::string_view text) {
  if (text.size() > longest_request) throw bad_input("the request is longer than 4 KiB", advice);
  Request request;
  std::string toolkit;
  for (const std::string& word : request_words(text)) {
    if (is_addon_word(word)) {
      read_addon(request, word);
      continue;
    }
    read_toolkit(request, word);
    if (!toolkit.empty())
      throw bad_input(fmt::format("both {} and {} are asked for", shown(toolkit), shown(word)),
                      "keep one version");
    toolkit = word;
  }
  if (toolkit.empty()) throw bad_input("no toolkit is named", advice);
  if (request.type == Request::Type::system && !request.addons.empty()) {
    throw bad_input("`system` changes nothing, so it takes no add-on", "name a toolkit to pair it with");
  }
  return request;
}

}  // namespace cudaenv::selection
