#include "link/moves.hpp"

#include <unistd.h>

#include "base/process.hpp"
#include "base/writing.hpp"
#include "dialect/shell.hpp"
#include "link/loader_file.hpp"

namespace cudaenv::link {
namespace {

/// The caller's PATH is not trusted with root's work.
Step system_command(const Strings& command) {
  return {dialect::command_line(command), [command] {
            const Outcome outcome =
                run({.command = command,
                     .environment = {{"PATH", "/usr/sbin:/usr/bin:/sbin:/bin"}, {"LC_ALL", "C"}},
                     .time_limit = std::chrono::minutes(5)});
            if (!outcome.succeeded())
              throw Error(fmt::format("`{}` {}", dialect::command_line(command), outcome.failure()));
          }};
}

Step point(const fs::path& link, const fs::path& target) {
  return {dialect::command_line({"ln", "-sfn", target.string(), link.string()}),
          [=] { replace_link(target, link); }};
}

/// Brings cudaenv's file in ld.so.conf.d from one text to another, then the cache up to date.
void add_loader_steps(std::vector<Step>& steps, const fs::path& link, const std::string& from,
                      const std::string& to) {
  if (from != to && to.empty()) {
    steps.push_back({dialect::command_line({"rm", "-f", loader_file}), [] { remove_tree(loader_file); }});
  } else if (from != to) {
    const std::string lines = dialect::command_line(split(trim(to), '\n'));
    steps.push_back({fmt::format("printf '%s\\n' {} > {}", lines, loader_file),
                     [to] { write_atomically(loader_file, to); }});
  }
  if (from != to || ((::geteuid() == 0 || link == default_link) && is_indexed_through(link)))
    steps.push_back(ldconfig_step());
}

/// Exchanges two names, then deletes the link that ends up at `aside`.
void exchange_and_unlink(const fs::path& aside, const fs::path& link) {
  replace_folder(aside, link);
  if (is_link(aside)) remove_tree(aside);
}

}  // namespace

/// -X leaves the links inside other people's installs alone.
Step ldconfig_step() { return system_command({"ldconfig", "-X"}); }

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
         same_file(link, target) && listing_before == listing_after;
}

std::vector<Step> LinkMove::forward() const {
  std::vector<Step> steps;
  if (!aside.empty()) {
    const std::string command =
        fmt::format("{} && {}", dialect::command_line({"mv", link.string(), aside.string()}),
                    point(link, target).command);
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
  add_loader_steps(steps, link, listing_before, listing_after);
  return steps;
}

std::vector<Step> LinkMove::backward() const {
  std::vector<Step> steps;
  if (!aside.empty()) {
    const std::string command = fmt::format("{} && {}", dialect::command_line({"rm", link.string()}),
                                            dialect::command_line({"mv", aside.string(), link.string()}));
    if (is_link(link))
      steps.push_back({command, [move = *this] { exchange_and_unlink(move.aside, move.link); }});
    if (is_link(aside))
      steps.push_back({dialect::command_line({"rm", aside.string()}), [path = aside] { remove_tree(path); }});
  } else if (!before.group.empty()) {
    steps.push_back(before.automatic ? system_command({"update-alternatives", "--auto", before.group})
                                     : system_command({"update-alternatives", "--set", before.group,
                                                       before.target.string()}));
    if (adds_alternative)
      steps.push_back(system_command({"update-alternatives", "--remove", before.group, target.string()}));
  } else if (before.type == LinkState::Type::link) {
    steps.push_back(point(link, before.target));
  } else if (is_link(link)) {
    steps.push_back({dialect::command_line({"rm", link.string()}), [path = link] { remove_tree(path); }});
  }
  add_loader_steps(steps, link, listing_after, listing_before);
  return steps;
}

}  // namespace cudaenv::link
