#include "link/moves.hpp"

#include "base/document.hpp"
#include "base/process.hpp"
#include "base/writing.hpp"
#include "dialect/shell.hpp"
#include "loader/loader_cache.hpp"

namespace cudaenv {
namespace {

/// The caller's PATH is not trusted with root's work.
Step system_command(const Strings& command) {
  return {command_line(command), [command] {
            const Outcome outcome =
                run({.command = command,
                     .environment = {{"PATH", "/usr/sbin:/usr/bin:/sbin:/bin"}, {"LC_ALL", "C"}},
                     .time_limit = std::chrono::minutes(5)});
            if (!outcome.succeeded()) throw Error(cat('`', command_line(command), "` ", outcome.failure()));
          }};
}

Step point(const fs::path& link, const fs::path& target) {
  return {command_line({"ln", "-sfn", target.string(), link.string()}), [=] { replace_link(target, link); }};
}

/// -X leaves the links inside other people's installs alone.
void add_ldconfig(std::vector<Step>& steps, const fs::path& link) {
  const fs::path real_link = real_path(link.parent_path()) / name_of(link);
  const auto goes_through_link = [&](const fs::path& folder) {
    return includes(steps_to(folder), real_link);
  };
  if (std::ranges::any_of(configured_library_folders(), goes_through_link))
    steps.push_back(system_command({"ldconfig", "-X"}));
}

/// Exchanges two names, then deletes the link that ends up at `aside`.
void exchange_and_unlink(const fs::path& aside, const fs::path& link) {
  replace_folder(aside, link);
  if (is_link(aside)) remove_tree(aside);
}

}  // namespace

LinkMove LinkMove::plan(const fs::path& link, const fs::path& target, const fs::path& aside) {
  LinkMove move{.link = link, .before = LinkState::of(link), .target = target, .aside = aside};
  const auto known = std::ranges::find_if(move.before.choices,
                                          [&](const fs::path& choice) { return same_file(choice, target); });
  if (known != move.before.choices.end()) move.target = *known;
  move.adds_alternative = !move.before.group.empty() && known == move.before.choices.end();
  return move;
}

bool LinkMove::changes_nothing() const {
  return before.type == LinkState::Type::link && !before.automatic && !adds_alternative &&
         same_file(link, target);
}

std::vector<Step> LinkMove::forward() const {
  std::vector<Step> steps;
  if (!aside.empty()) {
    const std::string command =
        cat(command_line({"mv", link.string(), aside.string()}), " && ", point(link, target).command);
    steps.push_back({command, [move = *this] {
                       make_link(move.target, move.aside);
                       replace_folder(move.aside, move.link);
                     }});
  } else if (before.group.empty()) {
    steps.push_back(point(link, target));
  } else {
    if (adds_alternative)
      steps.push_back(system_command(
          {"update-alternatives", "--install", link.string(), before.group, target.string(), "1"}));
    steps.push_back(system_command({"update-alternatives", "--set", before.group, target.string()}));
  }
  add_ldconfig(steps, link);
  return steps;
}

std::vector<Step> LinkMove::backward() const {
  std::vector<Step> steps;
  if (!aside.empty()) {
    const std::string command =
        cat(command_line({"rm", link.string()}), " && ", command_line({"mv", aside.string(), link.string()}));
    if (is_link(link))
      steps.push_back({command, [move = *this] { exchange_and_unlink(move.aside, move.link); }});
    if (is_link(aside))
      steps.push_back({command_line({"rm", aside.string()}), [path = aside] { remove_tree(path); }});
  } else if (!before.group.empty()) {
    steps.push_back(before.automatic ? system_command({"update-alternatives", "--auto", before.group})
                                     : system_command({"update-alternatives", "--set", before.group,
                                                       before.target.string()}));
    if (adds_alternative)
      steps.push_back(system_command({"update-alternatives", "--remove", before.group, target.string()}));
  } else if (before.type == LinkState::Type::link) {
    steps.push_back(point(link, before.target));
  } else if (is_link(link)) {
    steps.push_back({command_line({"rm", link.string()}), [path = link] { remove_tree(path); }});
  }
  add_ldconfig(steps, link);
  return steps;
}

void LinkMove::save(const fs::path& file) const {
  save_document(file, Value::table({{"link", link.string()},
                                    {"target", target.string()},
                                    {"previous", Value::text_or_null(before.target.string())},
                                    {"group", Value::text_or_null(before.group)},
                                    {"automatic", before.automatic},
                                    {"added_alternative", adds_alternative},
                                    {"moved_aside", Value::text_or_null(aside.string())}}));
}

std::optional<LinkMove> LinkMove::load(const fs::path& file) {
  const Value record = load_document(file);
  if (record.is_null()) return std::nullopt;
  if (record["link"].text().empty() || record["target"].text().empty())
    throw damaged_document(file, "no link or target");
  return LinkMove{
      .link = record["link"].text(),
      .before = {.type = record["previous"].is_null() ? LinkState::Type::absent : LinkState::Type::link,
                 .target = record["previous"].text(),
                 .group = record["group"].text(),
                 .automatic = record["automatic"].flag()},
      .target = record["target"].text(),
      .aside = record["moved_aside"].text(),
      .adds_alternative = record["added_alternative"].flag()};
}

}  // namespace cudaenv
