#include "link/candidates.hpp"

#include <sys/stat.h>

#include "base/encoding.hpp"
#include "base/process.hpp"
#include "selection/selector.hpp"
#include "toolkit/discovery.hpp"
#include "toolkit/reading.hpp"

namespace cudaenv::link {

using selection::Request;
using toolkit::Install;

namespace {

/// sudo resets HOME, and a static program cannot use NSS itself.
fs::path state_of(const Account& caller, const Environment& environment) {
  Environment theirs = environment;
  const Outcome entry = run({.command = {"getent", "passwd", std::to_string(caller.user)},
                             .environment = {{"PATH", "/usr/bin:/bin"}}});
  if (const Strings fields = split(entry.out, ':'); fields.size() > 5 && !Places::from(environment).borrowed)
    theirs.set("HOME", fields[5]);
  return Places::from(theirs).root;
}

/// Read with the caller's rights, so that a link in that home shows nothing that the caller cannot see.
std::vector<Install> callers_entries(const Account& caller, const Environment& environment) {
  const registry::Store store(state_of(caller, environment));
  const FileAccessAs access(caller);
  try {
    return store.installs();
  } catch (const Error&) {
    return {};  // They are hints, and the machine's own toolkits do without them.
  }
}

bool is_roots(const Install& install) {
  struct stat status {};
  return ::stat(install.root.c_str(), &status) == 0 && status.st_uid == 0;
}

/// Everything that `link` may choose from, read from disk just now.
std::vector<Install> known_installs(const Environment& environment) {
  const std::optional<Account> caller = sudo_caller(environment);
  Places places = Places::from(environment);
  if (caller) places.root.clear();
  std::vector<Install> named = registry::Registry(places).entries();
  if (caller) append(named, callers_entries(*caller, environment));

  std::vector<Install> installs;
  for (const Install& entry : named) {
    for (Install& fresh : toolkit::read_installs(entry.root)) {
      if (!fresh.same_place(entry)) continue;
      fresh.name = entry.name;
      installs.push_back(std::move(fresh));
    }
  }
  for (const Install& found :
       toolkit::discover(environment, caller ? toolkit::Scope::machine : toolkit::Scope::user)) {
    if (is_utf8(found.root.string())) registry::merge_into(installs, found);
  }
  return installs;
}

toolkit::Combination choose(const Request& request, std::vector<Install> installs,
                            const Environment& environment) {
  const Places places = Places::from(environment);
  for (Install& install : installs) install.on_its_own = false;
  registry::Registry registry(std::move(installs));
  const auto selection = selection::Selector(environment, places, registry, python::first_python(environment))
                             .select({request, selection::Origin::argument}, selection::Scanning::never);
  if (!selection)
    throw bad_input("`system` is not a toolkit to link to", "`cudaenv link --undo` puts back what was there");
  return selection->combination;
}

}  // namespace

toolkit::Combination combination_to_link(const Strings& words, const Environment& environment,
                                         bool prefer_roots) {
  std::vector<Install> installs = known_installs(environment);
  if (contains(words.at(0), "/")) {
    Strings rest(words.begin() + 1, words.end());
    if (std::ranges::all_of(rest, selection::is_addon_word)) rest.insert(rest.begin(), "latest");
    Request request = selection::parse_request(join(rest, " "));
    for (const Install& found : toolkit::read_installs_around(words[0])) {
      if (!selection::matches(request, found)) continue;
      request.type = Request::Type::name;
      request.name = registry::merge_into(installs, found).install.name;
      return choose(request, installs, environment);
    }
    throw bad_input(fmt::format("there is no such toolkit at {}", words[0]),
                    "give the folder that holds bin/nvcc or lib64/libcudart.so");
  }

  const Request request = selection::parse_request(join(words, " "));
  const auto is_preferred = [&](const Install& install) {
    return selection::matches(request, install) && is_roots(install);
  };
  if (prefer_roots && request.type == Request::Type::version && std::ranges::any_of(installs, is_preferred)) {
    std::erase_if(installs, [&](const Install& install) {
      return selection::matches(request, install) && !is_roots(install);
    });
  }
  return choose(request, installs, environment);
}

}  // namespace cudaenv::link
