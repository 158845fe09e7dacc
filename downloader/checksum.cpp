#include "checksum.hpp"

#include <openssl/evp.h>
#include <unistd.h>

#include <array>
#include <memory>

#include "base/writing.hpp"

namespace cudaenv::downloader {

std::string sha256_of(const fs::path& file) {
  const Descriptor input = open_regular(file);
  if (!input) throw system_error("read", file);
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> state(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (!state || EVP_DigestInit_ex(state.get(), EVP_sha256(), nullptr) != 1)
    throw Error("OpenSSL offers no SHA-256", "check OPENSSL_CONF");
  std::vector<char> chunk(std::size_t{256} << 10U);
  while (const ssize_t count = ::read(input.get(), chunk.data(), chunk.size())) {
    if (count < 0) throw system_error("read", file);
    EVP_DigestUpdate(state.get(), chunk.data(), static_cast<std::size_t>(count));
  }
  std::array<unsigned char, 32> sum{};
  EVP_DigestFinal_ex(state.get(), sum.data(), nullptr);
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const unsigned byte : sum) text += {digits[byte >> 4U], digits[byte & 15U]};
  return text;
}

}  // namespace cudaenv::downloader
