#include "compat/gpus.hpp"

#include <fnmatch.h>

#include <array>

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/toml.hpp"
#include "compat/limits.hpp"

namespace cudaenv::compat {
namespace {

constexpr std::size_t longest_list = 4096;

/// ` geforce rtx 3080 ti ` for `GeForce RTX3080Ti`.
std::string as_words(std::string_view name) {
  std::string text = lower(name);
  std::ranges::replace_if(
      text, [](char c) { return !is_letter(c) && !is_digit(c); }, ' ');
  for (const char* series : {"rtx", "gtx"}) text = replace_all(text, series, fmt::format("{} ", series));
  for (const char* variant : {"ti", "super", "d"})
    text = replace_all(text, fmt::format("0{}", variant), fmt::format("0 {}", variant));
  return fmt::format(" {} ", join(words(text), " "));
}

TomlNode gpu_table() {
  static const toml::table table = parse_toml(embedded_file("cudaenv/compat/gpus.toml"));
  return TomlNode(table);
}

bool fits_any(const std::string& name_words, TomlNode patterns) {
  return std::ranges::any_of(texts_of(patterns), [&](const std::string& pattern) {
    return ::fnmatch(fmt::format("* {} *", pattern).c_str(), name_words.c_str(), 0) == 0;
  });
}

/// One that some release compiles for, or that is newer than them all.
bool is_real(int capability) {
  const std::vector<Version> releases = known_releases();
  return (capability > capabilities_of(releases.back()).back() && capability < 300) ||
         std::ranges::any_of(
             releases, [&](const Version& release) { return !cannot_compile_for(release, capability); });
}

template <typename Test>
const Gpu* first_of(const Gpus& gpus, const Test& test) {
  const auto found = std::ranges::find_if(gpus, test);
  return found == gpus.end() ? nullptr : &*found;
}

}  // namespace

std::string Gpu::describe() const {
  const std::string number = "compute capability " + capability_text(capability);
  return name.empty() ? number : fmt::format("{} ({})", name, number);
}

std::optional<Gpu> gpu_numbered(std::string_view word) {
  const std::string spelled = lower(word);
  std::string_view number = spelled;
  for (const std::string_view prefix : {"sm_", "sm", "compute_"}) {
    if (number.starts_with(prefix)) number.remove_prefix(prefix.size());
  }
  for (const std::string_view suffix : {"+ptx", "-real", "-virtual"}) {
    if (number.ends_with(suffix)) number.remove_suffix(suffix.size());
  }
  const char variant = number.ends_with('a') || number.ends_with('f') ? number.back() : '\0';
  if (variant != 0) number.remove_suffix(1);
  const Version version = Version::parse(number).value_or(Version());
  if (version.empty() || version.size() > 2 || version[0] > 999 || version[1] > 9) return std::nullopt;
  const int capability = version.size() == 2 ? version[0] * 10 + version[1] : version[0];
  return is_real(capability) ? std::optional(Gpu{.capability = capability, .variant = variant})
                             : std::nullopt;
}

std::optional<Gpu> gpu_named(std::string_view name) {
  const std::string text = as_words(name);
  for (const TomlNode row : items_of(gpu_table()["gpus"])) {
    if (fits_any(text, row["names"])) return Gpu{std::string(name), row["capability"].value_or(0)};
  }
  return std::nullopt;
}

Market market_of(const Gpu& gpu) {
  const std::string text = as_words(gpu.name);
  if (fits_any(text, gpu_table()["consumer"])) return Market::consumer;
  return fits_any(text, gpu_table()["workstation"]) ? Market::workstation : Market::data_centre;
}

Gpus parse_gpus(std::string_view list, const std::string& origin) {
  constexpr const char* advice =
      "give compute capabilities or names, as in `8.6,sm_90,a100`; `nvidia-smi --query-gpu=compute_cap "
      "--format=csv` shows a machine's";
  if (list.size() > longest_list) throw bad_input(origin + " is longer than 4 KiB", advice);
  Gpus gpus;
  for (const std::string& piece : split(replace_all(list, ";", ","), ',')) {
    const std::string_view item = trim(piece, " \t\r\n\"'");
    const Strings parts = words(item);  // torch's lists have spaces.
    if (std::ranges::all_of(parts, [](const std::string& part) { return gpu_numbered(part).has_value(); })) {
      for (const std::string& part : parts) gpus.push_back(*gpu_numbered(part));
    } else if (const std::optional<Gpu> gpu = gpu_named(item)) {
      gpus.push_back(*gpu);
    } else {
      throw bad_input(fmt::format("{} names `{}`, which is no GPU that cudaenv knows", origin, item), advice);
    }
  }
  if (gpus.empty()) throw bad_input(origin + " names no GPU", advice);
  return gpus;
}

bool machine_code_runs(int built, int capability, const Version& release) {
  const auto is_thor = [](int number) { return number == 101 || number == 110; };  // CUDA 13 renamed it.
  const auto is_jetson = [&](int number) {
    return includes(std::array{53, 62, 72, 87}, number) || is_thor(number);
  };
  if (built == capability || (is_thor(built) && is_thor(capability))) return true;
  // Jetson's GPUs stand apart from their major, though from CUDA 13.2 on Orin takes the others' code.
  if (is_jetson(built) || (is_jetson(capability) && (capability != 87 || release < Version{13, 2})))
    return false;
  return built / 10 == capability / 10 && built <= capability;
}

const Gpu* gpu_beyond_cuda(const Version& release, const Gpus& gpus) {
  return first_of(gpus, [&](const Gpu& gpu) { return cannot_compile_for(release, gpu.capability); });
}

const Gpu* gpu_beyond_cudnn(const Version& cudnn, const Gpus& gpus) {
  return first_of(gpus, [&](const Gpu& gpu) {
    const Version dropped_in = first_version_without("cudnn", gpu.capability);
    return !dropped_in.empty() && Version{cudnn[0], cudnn[1]} >= dropped_in;
  });
}

Version nearest_release_for(const Version& from, const Gpus& gpus) {
  Version found;
  for (const Version& release : known_releases()) {
    if (gpu_beyond_cuda(release, gpus) == nullptr && (found.empty() || release <= from)) found = release;
  }
  return found;
}

Version last_cudnn_for(const Gpu& gpu) {
  const Version dropped_in = first_version_without("cudnn", gpu.capability);
  return dropped_in[1] == 0 ? Version{dropped_in[0] - 1} : Version{dropped_in[0], dropped_in[1] - 1};
}

std::string cuda_misfit(const Version& release, const Gpus& gpus) {
  const Gpu* gpu = gpu_beyond_cuda(release, gpus);
  if (gpu == nullptr) return {};
  const Version other = nearest_release_for(release, gpus);
  return fmt::format(
      "CUDA {}{}{}{}", release,
      has_dropped(release, gpu->capability) ? " no longer supports " : " cannot compile for ",
      gpu->describe(),
      other.empty() ? "" : fmt::format("; `cudaenv install {}` gets a release that fits", other));
}

std::string cudnn_misfit(const Version& cudnn, const Gpus& gpus) {
  const Gpu* gpu = gpu_beyond_cudnn(cudnn, gpus);
  return gpu == nullptr
             ? ""
             : fmt::format("cuDNN {} has no code for {}, so convolutions will fail; ask for `cudnn={}`",
                           cudnn.head(3), gpu->describe(), last_cudnn_for(*gpu));
}

}  // namespace cudaenv::compat
