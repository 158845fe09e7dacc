// Looks on this machine for what a log speaks of.

#include "doctor/diagnosis.hpp"
#include "doctor/gather/gather.hpp"
#include "toolkit/reading.hpp"

namespace cudaenv::doctor {
namespace {

bool has_word(std::string_view text, const std::string& word) {
  const auto is_apart = [&](std::size_t at) {
    return at >= text.size() || (!is_letter_or_digit(text[at]) && text[at] != '_');
  };
  for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    if (is_apart(at - 1) && is_apart(at + word.size())) return true;
  }
  return false;
}

bool has_subject(const Install& install, const LogMatch& match) {
  const Subject kind = match.family->about;
  if (kind == Subject::symbol) return has_symbol(install, match.subject, "");
  const Contents files = contents_of(install);
  if (kind == Subject::header) return !files.find("include/" + match.header()).empty();
  if (kind != Subject::identifier || span_of(match.subject).is_sure_of(install.release)) return false;
  return std::ranges::any_of(files.names_in("include"), [&](const std::string& name) {
    return has_word(loader::MappedFile(files.find("include/" + name)).bytes(), match.subject);
  });
}

/// The file of the driver or a framework that has that name, or defines that symbol.
void find_definer(Facts& facts, const std::string& name) {
  Paths libraries{facts.driver.library()};
  for (const Import& one : facts.imports)
    std::ranges::transform(one.loads, std::back_inserter(libraries), &Library::path);
  const auto found = std::ranges::find_if(libraries, [&](const fs::path& library) {
    return !library.empty() && (name_of(library) == name || loader::defines(library, name));
  });
  if (found != libraries.end()) facts.definers.emplace(name, *found);
}

void look_for_nvml(Facts& facts) {
  for (const char* name : {"libnvidia-ml.so", "libnvidia-ml.so.1"})
    look_at(facts, facts.driver.library().parent_path() / name);
  for (const KnownInstall& install : facts.installs) look_at(facts, install.stubs / "libnvidia-ml.so");
}

void look_for_library(Facts& facts, const std::string& name) {
  const loader::LibrarySearch search(facts.environment);
  if (const std::vector<LibraryHit> copies = search.copies(name); !copies.empty()) {
    facts.found_libraries.emplace(name, copies[0]);
    return;
  }
  gather_stray_copies(facts, {name});
  const Version asked = toolkit::suffix_of(name);
  for (int major = compat::known_releases().back()[0]; major >= 0 && !asked.empty(); --major) {
    const fs::path other = search.find(fmt::format("{}.so.{}", toolkit::stem_of(name), major));
    if (major != asked[0] && !other.empty()) facts.other_majors.emplace(name, other);
  }
}

/// CMake may fail over the nvcc that a project sets without naming it.
std::string root_set_in_cmake_lists() {
  for (const std::string& line : split(read_or_empty(working_folder() / "CMakeLists.txt"), '\n')) {
    const Strings call = words(replace_all(replace_all(before(line, "#"), "(", " "), ")", " "));
    if (call.size() < 3 || lower(call[0]) != "set" || call[1] != "CMAKE_CUDA_COMPILER") continue;
    const std::string_view nvcc = trim(call[2], "\"");
    if (nvcc.starts_with('/') && nvcc.ends_with("/bin/nvcc")) return std::string(before(nvcc, "/bin/nvcc"));
  }
  return {};
}

}  // namespace

Findings explain(std::vector<LogMatch> matches, Facts facts) {
  gather_choices(facts);
  for (LogMatch& match : matches) {
    if (match.named_root.empty() && match.is_near_cmake && match.family->weak)
      match.named_root = root_set_in_cmake_lists();
    for (const std::string& folder : match.folders) {
      if (facts.sign_of_elsewhere.empty() && !is_present(folder))
        facts.sign_of_elsewhere = fmt::format("the log names {}, which is not on this machine", folder);
    }
    for (KnownInstall& install : facts.installs) {
      if (has_subject(install, match)) install.names.push_back(match.subject);
    }
    if (!match.named_root.empty()) {
      look_at(facts, match.named_root);
      look_at(facts, match.named_root + "/bin");
    }
    if (match.is_about_nvml()) look_for_nvml(facts);
    if (!match.family->if_defined.empty()) find_definer(facts, match.subject);
    if (match.family->about == Subject::linked)
      look_at(facts, facts.toolkit_home / "lib64" / match.library());
    if (match.is_about_header()) {
      for (const char* folder : {"include", "include/cccl"})
        look_at(facts, facts.toolkit_home / folder / match.header());
    }
    if (match.family->about == Subject::library) look_for_library(facts, match.library());
  }
  if (facts.sign_of_elsewhere.empty() && std::ranges::any_of(matches, &LogMatch::is_near_cmake)) {
    facts.failed_cmake_runs = activation::failed_cmake_runs(working_folder());
    if (facts.failed_cmake_runs.empty() && facts.toolkit && !facts.is_under_build)
      facts.reconfiguring_commands = activation::commands_to_reconfigure(working_folder(), *facts.toolkit);
  }
  return causes_of(matches, facts);
}

}  // namespace cudaenv::doctor
