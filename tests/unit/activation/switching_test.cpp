#include <random>

#include "activation/record.hpp"
#include "activation/switching.hpp"
#include "testing.hpp"

namespace cudaenv::activation {
namespace {

const Strings lists{"PATH", "LD_LIBRARY_PATH", "NVCC_PREPEND_FLAGS"};
const Strings scalars{"CUDA_HOME", "CUDACXX", "NVCC_CCBIN"};

class Story {
 public:
  explicit Story(unsigned seed) : random_(seed) {}

  std::size_t below(std::size_t limit) { return random_() % limit; }

  /// It may hold a toolkit's folder already, as an rc file would put it.
  Environment start() {
    Environment environment;
    for (const std::string& name : lists) {
      const char gap = dialect::list_separator(name);
      const Strings values{"",
                           "/base",
                           fmt::format("/base{}", gap),
                           fmt::format("{}", gap),
                           fmt::format("/base{}/toolkit 0/{}", gap, name),
                           fmt::format("/toolkit 1/{}{}/base", name, gap)};
      if (below(4) != 0) environment.set(name, values[below(gap == ':' ? values.size() : 4)]);
    }
    for (const std::string& name : scalars) {
      if (below(2) != 0) environment.set(name, Strings{"", "/old,:%41", "/toolkit 0/" + name}[below(3)]);
    }
    return environment;
  }

  dialect::Exports exports() {
    const std::string root = fmt::format("/toolkit {}/", below(3));
    dialect::Exports wanted;
    for (const std::string& name : lists) {
      if (below(4) != 0)
        wanted.prepends[name] = {dialect::list_separator(name) == ':' ? root + name
                                                                      : fmt::format("-ccbin={}", below(3))};
      if (below(4) == 0) wanted.prepends[name].push_back("/wheels");
    }
    for (const std::string& name : scalars) {
      if (below(4) != 0) wanted.values[name] = root + name;
    }
    return wanted;
  }

  /// An edit that neither reads nor repeats our values, made to both environments.
  void edit(Environment& switched, Environment& alone) {
    const bool is_list = below(3) != 0;
    const std::string name = (is_list ? lists : scalars)[below(3)];
    const std::string mine = fmt::format("/mine{}", below(4));
    const std::size_t kind = below(is_list ? 6 : 3);
    const char gap = dialect::list_separator(name);
    const bool removal_leaves_some =
        kind == 5 && alone.get(name).starts_with(mine + gap) && alone.get(name).size() > mine.size() + 1;
    for (Environment* environment : {&switched, &alone}) {
      const std::string old = environment->get(name);
      if (kind == 0) environment->unset(name);
      if (kind == 1) environment->set(name, "");
      if (kind == 2) environment->set(name, mine);
      if (kind == 3) environment->set(name, old.empty() ? mine : fmt::format("{}{}{}", mine, gap, old));
      if (kind == 4) environment->set(name, old.empty() ? mine : fmt::format("{}{}{}", old, gap, mine));
      if (removal_leaves_some)
        environment->set(name, std::string(old).erase(old.find(mine + gap), mine.size() + 1));
    }
  }

 private:
  std::mt19937 random_;
};

TEST_CASE("after any mix of switches and edits, undo gives what the edits alone would") {
  for (unsigned seed = 0; seed < 3000; ++seed) {
    Story story(seed);
    Environment alone = story.start();
    Environment switched = alone;
    for (int step = 0; step < 14; ++step) {
      if (story.below(2) == 0) {
        story.edit(switched, alone);
      } else {
        switched = apply_switch(undo_switch(switched), story.exports(), seed % 2 == 0);
      }
      CAPTURE(seed);
      REQUIRE(join(undo_switch(switched).assignments(), "\n") == join(alone.assignments(), "\n"));
    }
  }
}

TEST_CASE("a loaded module's own entry is moved, not repeated, and moved back") {
  const Environment before{{"LOADEDMODULES", "cuda/12"}, {"PATH", "/venv:/cuda:/bin"}};
  const Environment switched = apply_switch(before, {.prepends = {{"PATH", {"/cuda"}}}});
  CHECK(switched.get("PATH") == "/cuda:/venv:/bin");
  CHECK(undo_switch(switched) == before);
}

TEST_CASE("no empty element is ever added") {
  const dialect::Exports exports{.prepends = {{"LD_LIBRARY_PATH", {"/lib"}}}};
  CHECK(apply_switch({}, exports).get("LD_LIBRARY_PATH") == "/lib");
  CHECK(apply_switch({{"LD_LIBRARY_PATH", ""}}, exports).get("LD_LIBRARY_PATH") == "/lib");
}

TEST_CASE("a record that is cut short, or names no variable, is damaged") {
  const std::string record = apply_switch({}, {.values = {{"CUDA_HOME", "/x"}}}).get(record_variable);
  REQUIRE(UndoRecord::decode(record));
  for (std::size_t length = 0; length < record.size(); ++length)
    CHECK_FALSE(UndoRecord::decode(record.substr(0, length)));
  CHECK_FALSE(UndoRecord::decode("1:x,value:A%3Bid:y,end"));
}

}  // namespace
}  // namespace cudaenv::activation
