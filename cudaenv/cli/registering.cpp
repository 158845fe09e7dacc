#include "cli/registering.hpp"

namespace cudaenv {

std::vector<Merged> register_installs(Context& context, const Arguments& arguments,
                                      const std::vector<Install>& found) {
  const Store store = context.store_to_change(arguments);
  if (!arguments.has("site")) return context.registry.record(found);
  std::vector<Merged> results;
  store.update([&](std::vector<Install>& entries) {
    for (const Install& install : found) results.push_back(merge_into(entries, install));
  });
  for (Merged& result : results) result.install.from_site = true;
  return results;
}

}  // namespace cudaenv
