// Remedies that switch to a toolkit, or install one.

#include "compat/runfiles.hpp"
#include "doctor/diagnosis.hpp"
#include "doctor/remedies/remedies.hpp"
#include "selection/pairing.hpp"

namespace cudaenv::doctor {
namespace {

constexpr const char* compiler_code = "host-compiler-or-glibc";

Strings errors_of(Facts facts) {
  facts.is_trial = true;
  Strings codes;
  for (const Finding& finding : diagnose(facts)) {
    if (finding.severity == Severity::error) add_once(codes, finding.code);
  }
  return codes;
}

bool can_build_with(const Facts& facts, const KnownInstall& toolkit) {
  if (!toolkit.has("nvcc") || !toolkit.build_files.missing_core.empty()) return false;
  const Import* leader = facts.gpu_framework();
  if (leader == nullptr || !leader->framework.builds_extensions) return true;
  const bool has_headers = toolkit.math_headers && toolkit.build_files.missing_math_headers.empty();
  return leader->framework.cuda[0] == toolkit.release[0] &&
         (has_headers || leader->framework.name != "torch");
}

/// One way of meeting a wish.
struct Offer {
  KnownInstall toolkit;
  Strings addons;
  bool lacks_addon = false;
  bool lacks_gcc = false;
};

std::optional<Offer> offer_of(const Facts& facts, const KnownInstall& toolkit, const ToolkitWish& wish) {
  if (!toolkit.is_toolkit() || !wish.suits(toolkit) || !runs_here(facts, toolkit.release) ||
      (wish.compiles && !can_build_with(facts, toolkit)))
    return std::nullopt;
  Offer offer{toolkit, wish.addons, !wish.addons.empty(), wish.wants_gcc};
  for (const std::string& name : wish.libraries) {
    if (toolkit.has_library(name)) continue;
    const std::string addon(toolkit::addon_owning(name));
    if (addon.empty() || !release_has_library(toolkit.release, name)) return std::nullopt;
    const Version suffix = toolkit::suffix_of(name);
    add_once(offer.addons, suffix.empty() ? addon : fmt::format("{}={}", addon, suffix[0]));
    offer.lacks_addon =
        offer.lacks_addon || std::ranges::none_of(facts.installs, [&](const KnownInstall& owner) {
          return owner.has_library(name) && selection::pairing_obstacle(owner, addon, toolkit).empty();
        });
  }
  return offer;
}

/// Those that are there, and then those to install, each with the best first.
std::vector<Offer> offers_for(const Facts& facts, const ToolkitWish& wish) {
  std::vector<KnownInstall> toolkits = facts.installs;
  std::vector<Version> releases = compat::known_releases();
  std::ranges::reverse(releases);
  for (const Version& release : releases) {
    KnownInstall& toolkit = toolkits.emplace_back(toolkit_to_come(facts, release));
    if (!wish.compiles && compat::needs_runfile(release)) toolkit.components.clear();
  }
  std::vector<Offer> offers;
  for (const KnownInstall& toolkit : toolkits) {
    if (std::optional<Offer> offer = offer_of(facts, toolkit, wish)) offers.push_back(std::move(*offer));
  }
  std::ranges::stable_sort(offers, {}, [&](const Offer& offer) {
    const KnownInstall& toolkit = offer.toolkit;
    const Version& release = toolkit.release;
    const bool is_limited = facts.driver.fit(release) == DriverFit::limited;
    return std::tuple(toolkit.is_to_come, offer.lacks_addon && !is_same_toolkit(facts.toolkit, toolkit),
                      wish.compiles && gpu_beyond_cuda(release, facts.gpus) != nullptr,
                      toolkit.is_to_come && toolkit.has("nvcc") && compat::needs_runfile(release),
                      !release.starts_with(wish.release), release[0] != wish.release[0],
                      !is_same_toolkit(facts.toolkit, toolkit), is_limited,
                      is_limited && toolkit.is_to_come ? release : Version());
  });
  return offers;
}

Remedy remedy_of(const Facts& facts, const Offer& offer, const ToolkitWish& wish) {
  const KnownInstall& toolkit = offer.toolkit;
  const Version& release = toolkit.release;
  // For its newest major, the sources know better than the table which release they have.
  const bool is_newest =
      toolkit.is_to_come && release == compat::known_releases().back() && release != wish.release;
  Strings request{is_newest ? release.head(1).string() : toolkit.name};
  append(request, offer.addons);

  Remedy remedy;
  const bool by_runfile = toolkit.is_to_come && toolkit.has("nvcc") && compat::needs_runfile(release);
  if (by_runfile) {
    const auto runfile = compat::Runfile::of(release);
    remedy = Remedy::by_hand(runfile.install_command());
    remedy.download =
        fmt::format("{} from {}", runfile.name.empty() ? "its runfile" : runfile.name, runfile.page);
  }
  if ((toolkit.is_to_come && !by_runfile) || offer.lacks_addon || offer.lacks_gcc) {
    Strings install{"cudaenv", "install", request[0]};
    if (offer.lacks_addon) append(install, offer.addons);
    // With `gcc` alone beside it, a release would be answered by the toolkit that fell short.
    const bool gcc_comes_later = offer.lacks_gcc && toolkit.is_to_come && !by_runfile;
    if (offer.lacks_gcc && !gcc_comes_later) install.emplace_back("gcc");
    const bool is_full = wish.wants_full_profile || std::ranges::any_of(wish.libraries, takes_full_profile);
    if (toolkit.is_to_come && !by_runfile && is_full) append(install, {"--profile", "full"});
    remedy = remedy + Remedy::run(install);
    if (gcc_comes_later) remedy = remedy + Remedy::run({"cudaenv", "install", request[0], "gcc"});
  }
  const bool is_selected = facts.selection && facts.selection->toolkit().same_place(toolkit);
  if (is_selected && offer.addons.empty()) {
    if (wish.must_change && facts.switched && remedy.empty()) return {};
    request = words(facts.selection->resolved_request(true));
  }
  return remedy + Remedy::use(request);
}

/// The sources have it, or it is registered and there is a toolkit to pair it with.
bool can_supply_as_addon(const Facts& facts, const std::string& name) {
  const std::string_view addon = toolkit::addon_owning(name);
  if (addon.empty()) return false;
  return toolkit::library_info(addon)->addon->download_advice.empty() ||
         (facts.toolkit && std::ranges::any_of(facts.installs, [&](const KnownInstall& one) {
            return one.has_library(name);
          }));
}

}  // namespace

bool takes_full_profile(const std::string& name) {
  return starts_with_any(name.starts_with("lib") ? name.substr(3) : name,
                         {"npp", "nvjpeg", "cufile", "cupti", "nvfatbin"});
}

bool runs_here(const Facts& facts, const Version& release) {
  const std::vector<int> built = compat::capabilities_of(release);
  const auto runs_on = [&](const Gpu& gpu) {
    if (built.empty()) return !compat::has_dropped(release, gpu.capability);
    return std::ranges::any_of(
        built, [&](int one) { return compat::machine_code_runs(one, gpu.capability, release); });
  };
  return facts.driver.fit(release) != DriverFit::too_old && std::ranges::all_of(facts.gpus, runs_on);
}

const KnownInstall* best_toolkit(const Facts& facts, const ToolkitFilter& wanted) {
  for (const KnownInstall& install : facts.installs) {
    if (install.is_toolkit() && wanted(install) && runs_here(facts, install.release)) return &install;
  }
  return nullptr;
}

Remedy get_toolkit(const Facts& facts, const ToolkitWish& wish) {
  if (facts.is_trial) return {};
  const Strings errors_now = errors_of(facts);
  std::optional<Offer> with_gcc;
  for (Offer& offer : offers_for(facts, wish)) {
    // A compiler is a smaller download than another toolkit.
    if (with_gcc && offer.toolkit.is_to_come) break;
    const Facts next = switched_to(facts, offer.toolkit, wish.libraries);
    Strings errors = errors_of(next);
    const bool has_compiler = next.host_compiler && next.host_compiler->misfit(offer.toolkit).empty();
    const bool needs_gcc = std::erase(errors, compiler_code) > 0 || (wish.compiles && !has_compiler);
    if (!std::ranges::all_of(errors, [&](const std::string& code) { return includes(errors_now, code); }))
      continue;
    if (!needs_gcc) return remedy_of(facts, offer, wish);
    offer.lacks_gcc = true;
    if (!with_gcc) with_gcc = offer;
  }
  if (with_gcc) return remedy_of(facts, *with_gcc, wish);
  return {.obstacle = "No toolkit that would cure it suits this driver, these GPUs and this Python as well"};
}

Remedy switch_to(const Facts& facts, const Install& toolkit, bool wants_gcc) {
  const auto is_it = [&](const KnownInstall& other) { return other.same_place(toolkit); };
  if (std::ranges::any_of(facts.installs, is_it) || !runs_here(facts, toolkit.release))
    return get_toolkit(facts, {.suits = is_it, .compiles = false, .wants_gcc = wants_gcc});
  const std::string release = toolkit.release.string();
  return Remedy::run({"cudaenv", "add", toolkit.root.string()}) +
         (wants_gcc ? Remedy::run({"cudaenv", "install", release, "gcc"}) : Remedy()) +
         Remedy::use({release});
}

Remedy meet_choice(const Facts& facts) {
  if (!facts.unmet_choice || facts.is_trial) return {};
  const selection::Request& request = facts.unmet_choice->request;
  const auto is_asked = [&](const KnownInstall& one) {
    return one.is_toolkit() && one.release.starts_with(request.version.release());
  };
  if (request.type != selection::Request::Type::version || std::ranges::any_of(facts.installs, is_asked))
    return {};
  const Remedy usual =
      get_toolkit(facts, {.suits = is_asked, .release = request.version.release(), .compiles = false});
  if (usual.empty()) {
    const auto is_known = [&](const Version& release) {
      return release.starts_with(request.version.release());
    };
    return std::ranges::any_of(compat::known_releases(), is_known) ? usual : Remedy();
  }
  // In a project the bare command follows the lock too.
  Strings install{"cudaenv", "install"};
  if (facts.unmet_choice->origin != selection::Origin::file) append(install, request.words());
  return facts.has_hook ? Remedy::run(install) : Remedy::run(install) + Remedy::use(request.words());
}

Remedy switch_to_any_nvcc(const Facts& facts) {
  if (!facts.compilers.empty() || facts.switched) return {};
  const Install* toolkit = facts.can_compile()
                               ? &*facts.toolkit
                               : best_toolkit(facts, [](const Install& one) { return one.has("nvcc"); });
  const Remedy remedy = toolkit == nullptr ? Remedy() : switch_to(facts, *toolkit);
  return remedy.empty() ? Remedy() : remedy;
}

Remedy install_addon(const Facts& facts, const std::string& addon) {
  if (!facts.toolkit) return get_toolkit(facts, {.addons = {addon}});
  // Beside a toolkit's name, any add-on that is there would answer, though it is the one at fault.
  const Remedy again = switch_to(facts, *facts.toolkit);
  return (facts.switched ? Remedy() : again) + Remedy::run({"cudaenv", "install", addon}) + again;
}

Version cuda_for_library(const Facts& facts, const std::string& name) {
  const Import* leader = facts.gpu_framework();
  return leader == nullptr || !release_with_soname(name).empty() ? Version() : leader->framework.cuda;
}

Remedy point_xla_at_libdevice(const Facts& facts, const Version& cuda) {
  const Install* owner = best_toolkit(facts, [&](const KnownInstall& other) {
    return other.release.starts_with(cuda.head(1)) && other.has_libdevice;
  });
  if (owner == nullptr) return {};
  Strings flags = words(facts.environment.get("XLA_FLAGS"));
  std::erase_if(flags, [](const std::string& flag) { return flag.starts_with(xla_data_flag); });
  flags.push_back(xla_data_flag + owner->root.string());
  return Remedy::set("XLA_FLAGS", join(flags, " "));
}

Remedy supply_libraries(const Facts& facts, const Strings& names, const Version& cuda) {
  Strings own;
  Strings wheels{"install"};
  Version wanted = cuda;
  for (const std::string& name : names) {
    const Product* product = product_owning(name);
    if (product == nullptr || can_supply_as_addon(facts, name)) {
      own.push_back(name);
    } else if (product->wheel.empty() || cuda.empty() || !facts.python) {
      return {};
    } else {
      add_once(wheels, fmt::format("{}-cu{}", product->wheel, cuda[0]));
    }
    const Version release = release_with_soname(name);
    // Some sonames span several majors, so cudart's has the last word.
    if (wanted.empty() || (name.starts_with("libcudart") && !release.agrees_with(wanted))) wanted = release;
  }
  if (own.empty()) return pip(facts, wheels);
  if (!wanted.empty() && wanted < compat::known_releases().front().head(wanted.size()))
    return {.obstacle = fmt::format("cudaenv cannot install CUDA {}, so build the program again", wanted)};
  const bool names_fix_release = std::ranges::any_of(own, [&](const std::string& name) {
    return !wanted.empty() && !release_has_library({wanted[0], wanted.size() > 1 ? wanted[1] : 8}, name);
  });
  const auto is_of_major = [&](const KnownInstall& other) {
    return wanted.empty() || names_fix_release || other.release[0] == wanted[0];
  };
  return (wheels.size() > 1 ? pip(facts, wheels) : Remedy()) +
         get_toolkit(facts, {.suits = is_of_major, .release = wanted, .compiles = false, .libraries = own});
}

}  // namespace cudaenv::doctor
