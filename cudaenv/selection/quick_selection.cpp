#include "selection/quick_selection.hpp"

#include "registry/shortlist.hpp"

namespace cudaenv {

std::optional<Selection> select_from_shortlist(const Choice& choice, const Environment& environment,
                                               const Places& places) {
  const Request& request = choice.request;
  if (request.type == Request::Type::system || request.type == Request::Type::automatic ||
      !request.addons.empty())
    return std::nullopt;
  const Preferences preferences = preferences_in(environment);
  std::optional<std::vector<Install>> leaders = shortlist(
      places,
      {[&](const Install& install) {
         return matches(request, install) && runs_on(install, preferences.processor);
       },
       [&](const Install& left, const Install& right) { return ranks_above(left, right, preferences); }});
  if (!leaders) return std::nullopt;
  Registry registry(std::move(*leaders));
  try {
    return Selector(environment, places, registry, std::nullopt).select(choice, Scanning::never);
  } catch (const Error&) {
    return std::nullopt;  // The whole registry gives the better message.
  }
}

}  // namespace cudaenv
