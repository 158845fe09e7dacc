#include "build/torch.hpp"

namespace cudaenv::build {

TorchRules TorchRules::of(const std::optional<python::Framework>& framework) {
  return framework ? in(read_or_empty(framework->folder / "utils/cpp_extension.py")) : TorchRules();
}

TorchRules TorchRules::in(std::string_view source) {
  TorchRules rules;
  for (const std::string& item : split(before(after(source, "supported_arches = ["), "]"), ',')) {
    const std::string number = replace_all(trim(item, " \t\r\n'\""), ".", "");
    if (const auto architecture = compat::architecture_named("sm_" + number))
      rules.architectures.push_back(*architecture);
  }
  std::ranges::sort(rules.architectures);
  rules.cxx_standard = Version::leading(after(source, "-std=c++"))[0];
  return rules;
}

std::string TorchRules::list_for(const Targets& targets, const Version& release) const {
  Strings names;
  for (const compat::Architecture& gpu : targets.architectures()) {
    compat::Architecture best = gpu;
    for (const compat::Architecture& one : architectures) {
      if ((one == gpu || (!one.is_special() && one < gpu)) && compat::compiles_for(release, one)) best = one;
    }
    add_once(names, dotted(best));
  }
  return join(names, ";") + (targets.with_ptx ? "+PTX" : "");
}

}  // namespace cudaenv::build
