#include "selection/pin.hpp"
#include "testing.hpp"

namespace cudaenv::selection {
namespace {

std::string utf16(std::string_view text, bool big_endian) {
  std::string bytes;
  for (const char c : text) bytes += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return bytes;
}

TEST_CASE("a pin reads the same however it was saved or spelled") {
  for (const std::string& pin : Strings{"12.4",
                                        "12.4\n",
                                        "\ufeff12.4\r\n",
                                        "12.4\r",
                                        "\n\n  12.4\t\n\n",
                                        "# why\n12.4 # so\n",
                                        "\"12.4\"",
                                        "'12.4'",
                                        "“12.4”",
                                        "v12.4",
                                        "V12.4",
                                        "cuda-12.4",
                                        "cuda12.4",
                                        "CUDA 12.4",
                                        "CUDA\u00a012.4",
                                        "cu124",
                                        "cuda = 12.4",
                                        "12.4.x",
                                        "# caf\xe9\n12.4",
                                        "12.4\n\x1a",
                                        "\xff\xfe" + utf16("12.4\r\n", false),
                                        "\xfe\xff" + utf16("12.4\n", true),
                                        utf16("12.4", false)}) {
    CAPTURE(pin);
    CHECK(parse_pin(pin).text() == "12.4");
  }
}

TEST_CASE("pip's tags, keywords, names and add-ons") {
  CHECK(parse_pin("cu12").text() == "12");
  CHECK(parse_pin("cu92").text() == "9.2");
  CHECK(parse_pin("cu102").text() == "10.2");
  CHECK(parse_pin("cu1210").text() == "12.10");
  CHECK(parse_pin("Latest").type == Request::Type::latest);
  CHECK(parse_pin("conda-12.4-实验").name == "conda-12.4-实验");
  CHECK(parse_pin("nccl=2.26\n12.4\ncuDNN = v8.9\n").text() == "12.4 cudnn=8.9 nccl=2.26");
}

TEST_CASE("what is not one request is refused with the cause") {
  const std::vector<std::pair<std::string, const char*>> cases{{"", "no toolkit"},
                                                               {"# only\n", "no toolkit"},
                                                               {"cudnn=8", "no toolkit"},
                                                               {"/usr/local/cuda", "is a path"},
                                                               {"../x", "is a path"},
                                                               {"12.4\n11.8", "keep one"},
                                                               {"$(id)", "not a version"},
                                                               {"12.4;id", "not a version"},
                                                               {"12,4", "not a version"},
                                                               {"-rf", "not a version"},
                                                               {"12..4", "not a version"},
                                                               {"12.4 cudnn=", "does not give"},
                                                               {"12.4 cudnn=8 cudnn=9", "twice"},
                                                               {"system cudnn=9", "no add-on"},
                                                               {std::string("\177ELF\2\1\1\0", 8), "binary"},
                                                               {"12.4\x1b[2J", "binary"},
                                                               {"12.4" + std::string(4093, ' '), "4 KiB"}};
  for (const auto& refused : cases) {
    CAPTURE(refused.first);
    CHECK(contains(error_of([&] { parse_pin(refused.first); }), refused.second));
  }
}

}  // namespace
}  // namespace cudaenv::selection
