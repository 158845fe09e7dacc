#include "compat/architectures.hpp"

#include "compat/limits.hpp"

namespace cudaenv::compat {

std::optional<Architecture> architecture_named(std::string_view name) {
  if (!starts_with_any(name, {"sm_", "compute_", "lto_"})) return std::nullopt;
  std::string_view number = after(name, "_");
  const char variant = number.ends_with('a') || number.ends_with('f') ? number.back() : '\0';
  if (variant != 0) number.remove_suffix(1);
  const long long capability = parse_number(number).value_or(0);
  if (capability < 10 || capability > 999) return std::nullopt;
  return Architecture{static_cast<int>(capability), variant};
}

bool cubin_runs(const Architecture& built, int capability, const Version& release) {
  return built.variant == 'a' ? built.capability == capability
                              : machine_code_runs(built.capability, capability, release);
}

bool ptx_runs(const Architecture& built, int capability) {
  return built.is_special() ? cubin_runs(built, capability, {}) : built.capability <= capability;
}

bool compiles_for(const Version& release, const Architecture& architecture) {
  const Version introduced = architecture.variant == 'f' ? Version{12, 9} : Version{12, 0};
  return !cannot_compile_for(release, architecture.capability) &&
         (!architecture.is_special() || (release >= introduced && architecture.capability >= 90));
}

Version release_of_ptx(const Version& isa) {
  if (isa[0] == 6) return isa[1] < 3 ? Version{9, isa[1]} : Version{10, isa[1] - 3};
  if (isa[0] == 8 && isa[1] > 6) return {12, isa[1] + 1};  // There is no CUDA 12.7.
  return isa[0] > 6 && isa[0] < 20 && isa[1] < 20 ? Version{isa[0] + 4, isa[1]} : Version();
}

}  // namespace cudaenv::compat
