#include "cli/registering.hpp"

namespace cudaenv::cli {

std::vector<registry::Merged> register_installs(Context& context, const Arguments& arguments,
                                                const std::vector<toolkit::Install>& found) {
  const registry::Store store = context.store_to_change(arguments);
  if (!arguments.has("site")) return context.registry.record(found);
  std::vector<registry::Merged> results;
  store.update([&](std::vector<toolkit::Install>& entries) {
    for (const toolkit::Install& install : found) results.push_back(registry::merge_into(entries, install));
  });
  for (registry::Merged& result : results) result.install.from_site = true;
  return results;
}

}  // namespace cudaenv::cli
