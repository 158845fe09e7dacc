#include "base/version.hpp"

#include <charconv>

#include "base/text.hpp"

namespace cudaenv::inline base {

Version::Version(std::initializer_list<int> fields) {
  for (const int field : fields) fields_.at(size_++) = field;
}

std::optional<Version> Version::parse(std::string_view text) {
  const Version version = leading(text);
  const bool whole = text.find_first_not_of("0123456789.") == std::string_view::npos &&
                     static_cast<std::size_t>(std::ranges::count(text, '.')) + 1 == version.size_;
  return whole ? std::optional(version) : std::nullopt;
}

Version Version::leading(std::string_view text) {
  Version version;
  while (version.size_ < version.fields_.size() && !text.empty() && is_digit(text.front())) {
    int field = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), field);
    if (error != std::errc()) break;
    version.fields_.at(version.size_++) = field;
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    if (!text.starts_with('.')) break;
    text.remove_prefix(1);
  }
  return version;
}

Version Version::first_dotted(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!is_digit(text[at]) || (at > 0 && is_digit(text[at - 1]))) continue;
    if (const Version version = leading(text.substr(at)); version.size() > 1) return version;
  }
  return {};
}

Version Version::from_cuda_code(long long code) {
  if (code <= 0 || code > 999'999) return {};
  return {static_cast<int>(code / 1000), static_cast<int>(code % 1000 / 10)};
}

Version Version::from_code(long long code) {
  if (code <= 0 || code > 99'999'999) return {};
  return {static_cast<int>(code / 10'000), static_cast<int>(code / 100 % 100), static_cast<int>(code % 100)};
}

Version Version::head(std::size_t count) const {
  Version shorter;
  for (; shorter.size_ < std::min(count, size_); ++shorter.size_)
    shorter.fields_.at(shorter.size_) = (*this)[shorter.size_];
  return shorter;
}

std::string Version::string() const {
  std::string text;
  for (std::size_t i = 0; i < size_; ++i) text += (i == 0 ? "" : ".") + std::to_string((*this)[i]);
  return text;
}

}  // namespace cudaenv::inline base
