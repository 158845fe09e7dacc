#include "probe/library_check.hpp"

#include "python/wheel_libraries.hpp"
#include "toolkit/file_versions.hpp"

namespace cudaenv::probe {
namespace {

std::string damage_in(const fs::path& path) {
  const loader::MappedFile file(path);
  const loader::Elf elf(file.bytes());
  if (!elf.valid()) return file.bytes().empty() ? "is empty" : "is not a library";
  return elf.truncated() ? "is truncated" : "";
}

/// Whether a library was made for this CUDA, by its own word or else by its soname.
std::optional<bool> suits(const LibraryInfo& library, const fs::path& path, const Version& version,
                          const Answers& answers, const Version& release) {
  Version cuda = Version::from_cuda_code(answers.number("built_for"));
  if (library.addon && cuda.empty()) {
    Contents alone;
    alone.add(fmt::format("lib/{}.so", library.stem), path);
    cuda = toolkit::cuda_of_build(alone, library);
  } else if (library.cuda_fields != 0) {
    cuda = version.head(library.cuda_fields);
  }
  return cuda.empty() || release.empty() ? std::nullopt : std::optional(compat::build_suits(cuda, release));
}

}  // namespace

LibraryCheck::LibraryCheck(const LibraryInfo& library, const VerifyOptions& options, const Contents& selected,
                           const loader::LibrarySearch& search)
    : library_(library),
      options_(options),
      selected_(selected),
      search_(search),
      soname_(selected.soname(library.stem)) {
  in_selection_ = !soname_.empty();
  if (!in_selection_) soname_ = reachable_name();
  if (!soname_.empty()) front_ = search_.find(soname_);
  if (!front_.empty()) resolve_parts();
}

/// For a library that the selection lacks: the name that a program for this CUDA would fall through to.
std::string LibraryCheck::reachable_name() const {
  const Version release = options_.release();
  Strings suffixes;
  if (library_.addon) {
    suffixes = {""};
    for (const std::string& major_version : words(library_.addon->majors))
      suffixes.push_back('.' + major_version);
  } else if (release.empty()) {
    suffixes = {"", ".13", ".12", ".11.0", ".10.2"};
  } else {
    const std::string suffix = compat::soname_suffix(library_.component, release);
    suffixes = {suffix.empty() ? "" : '.' + suffix};
  }
  for (const std::string& suffix : suffixes) {
    std::string name = fmt::format("{}.so{}", library_.stem, suffix);
    if (!search_.find(name).empty()) return name;
  }
  return {};
}

void LibraryCheck::resolve_parts() {
  const loader::Requester front = loader::Requester::read(front_);
  Strings names;
  for (const std::string& needed : front.linkage.needed) {
    if (needed.starts_with(library_.stem)) names.push_back(needed);
  }
  const toolkit::PartsInfo* parts = library_.parts();
  if (parts != nullptr) {
    const int major_version =
        toolkit::suffix_of(front.linkage.soname.empty() ? soname_ : front.linkage.soname)[0];
    for (const std::string& name : parts->required(major_version)) add_once(names, name);
    for (const std::string& name :
         list_names(real_path(front_).parent_path(), fmt::format("{}_", library_.stem))) {
      if (name.ends_with(fmt::format(".so.{}", major_version))) add_once(names, name);
    }
  }
  // The front library may open a part by another name than the soname by which the parts need one another.
  const Version exact_version = parts == nullptr || names.empty()
                                    ? Version()
                                    : toolkit::suffix_of(parts->exact_name(front_, names.back()));
  for (const std::string& name : names) {
    parts_.push_back({name, search_.find(name, {front})});
    if (exact_version.empty() || toolkit::suffix_of(name) != exact_version.head(1)) continue;
    const std::string exact = fmt::format("{}.so.{}", toolkit::stem_of(name), exact_version);
    const fs::path path = search_.find(exact, {front});
    if (!path.empty() && !same_file(path, parts_.back().path)) parts_.push_back({exact, path});
  }
}

Job LibraryCheck::job() const {
  if (soname_.empty()) return {};
  Strings arguments{"library", soname_, std::string(library_.version_call)};
  if (library_.addon && !library_.addon->cuda_call.empty())
    arguments.push_back(fmt::format("built_for={}", library_.addon->cuda_call));
  if (!options_.full) return options_.probe(arguments);
  for (const std::string& check : library_.parts() != nullptr ? words(library_.parts()->checks) : Strings())
    arguments.push_back("check=" + check);
  for (const Part& part : parts_) {
    if (!part.path.empty()) arguments.push_back("part=" + part.path.string());
  }
  return options_.probe(arguments, 2);
}

bool LibraryCheck::is_selected(const std::string& name, const fs::path& path) const {
  return same_file(path, selected_.find("lib/" + name));
}

bool LibraryCheck::is_pythons(const fs::path& path) const {
  return options_.python && python::is_in_packages(real_path(path), *options_.python);
}

/// The loaded library's answer, made more exact by the files when they agree with it.
Version LibraryCheck::version_of(const fs::path& path, const Answers& answers) const {
  const long long code = answers.number("code");
  const Version answered =
      code == 0 ? Version::leading(answers.text("version")) : library_.version_from_code(code);
  if (library_.addon && !answered.empty()) return answered;

  Version known = toolkit::file_name_version(path);
  if (options_.expected && is_selected(soname_, path)) {
    known = options_.expected->version_of(library_.component);
  } else if (known.empty() && options_.python && is_pythons(path)) {
    known = python::wheel_libraries(*options_.python, options_.release()[0])
                .versions[std::string(library_.component)];
  }
  if (known.size() >= answered.size() && known.agrees_with(answered) && !known.empty()) return known;
  return answered.empty() ? toolkit::suffix_of(name_of(path)) : answered;
}

bool LibraryCheck::find_damage(ComponentReport& report) const {
  std::vector<Part> files = parts_;
  if (!front_.empty()) files.insert(files.begin(), {soname_, front_});
  for (const auto& [name, path] : files) {
    if (path.empty()) {
      report.blame(Status::broken, name, fmt::format("its part {} is nowhere to be found", name));
      return true;
    }
    if (const std::string damage = damage_in(path); !damage.empty()) {
      report.blame(Status::broken, real_path(path),
                   fmt::format("{} {}; install it again", real_path(path), damage));
      return true;
    }
  }
  return false;
}

bool LibraryCheck::find_stray_part(ComponentReport& report, const Answers& answers) const {
  std::vector<Part> parts = parts_;
  for (const std::string& loaded : answers.all("loaded")) {
    const std::string name = name_of(loaded);
    if (name.starts_with(library_.stem) && toolkit::stem_of(name) != library_.stem)
      parts.push_back({name, loaded});
  }
  Version wanted = toolkit::file_name_version(report.path).head(3);
  if (wanted.empty() && options_.expected && is_selected(soname_, report.path))
    wanted = options_.expected->version_of(library_.component);
  for (const auto& [name, path] : parts) {
    const fs::path real = real_path(path);
    const Version version = library_.parts() != nullptr ? library_.parts()->version_of(path)
                                                        : toolkit::file_name_version(path).head(3);
    if (wanted.empty()) wanted = version;
    // A release keeps its parts in one folder.
    if (version.agrees_with(wanted) && same_file(real, report.path.parent_path() / name_of(real))) continue;
    report.blame(Status::mismatch, real,
                 fmt::format("it is mixed from two installs: {} gets {} from {}{}", report.path, name, real,
                             version.empty() ? "" : fmt::format(" ({})", version)));
    return true;
  }
  return false;
}

void LibraryCheck::judge_origin(ComponentReport& report, const Answers& answers) const {
  if (in_selection_ && is_selected(soname_, report.path)) {
    report.status = Status::ok;
    return;
  }
  report.is_pythons = is_pythons(report.path);
  if (in_selection_ && !report.is_pythons) {
    return report.blame(
        Status::mismatch, report.path,
        fmt::format("{} wins over {}", report.path, real_path(selected_.find("lib/" + soname_))));
  }
  report.status = Status::foreign;
  report.compatible = suits(library_, report.path, report.version, answers, options_.release());
  report.detail =
      fmt::format("{}{}{}",
                  report.is_pythons ? "Python's own copy stays ahead, so that its packages keep working: "
                                    : "not in the selection; it comes from ",
                  report.path, report.compatible == false ? ", which was built for another CUDA" : "");
}

/// The unversioned name, which Paddle and others open, and the header that builds include.
void LibraryCheck::check_other_names(ComponentReport& report, const Answers& answers) const {
  const std::string bare = fmt::format("{}.so", library_.stem);
  const fs::path other = real_path(search_.find(bare));
  if (options_.owns_library_path && !other.empty() && !same_file(other, report.path) &&
      !is_selected(bare, other) && !is_pythons(other)) {
    return report.blame(Status::mismatch, other,
                        fmt::format("{} leads to {}, not to {}", bare, other, report.path));
  }
  const fs::path header = toolkit::version_header(selected_, library_);
  const Version declared = options_.full ? toolkit::header_version(header, library_) : Version();
  if (!declared.agrees_with(report.version)) {
    const bool asked = !answers.text("code").empty() || !answers.text("version").empty();
    report.blame(Status::mismatch, real_path(header),
                 fmt::format("{} is for {}, but the library {}{}", real_path(header), declared,
                             asked ? "answers " : "is ", report.version));
  }
}

/// conda's Python has an RPATH, which beats LD_LIBRARY_PATH.
void LibraryCheck::check_python(ComponentReport& report) const {
  if (!options_.python) return;
  const loader::Requester interpreter = loader::Requester::read(real_path(options_.python->interpreter));
  if (!interpreter.linkage.rpath) return;
  const fs::path copy = real_path(search_.find(soname_, {interpreter}));
  if (copy.empty() || same_file(copy, report.path)) return;
  report.python_path = copy;
  report.python_version = toolkit::file_name_version(copy);
}

ComponentReport LibraryCheck::judge(const Outcome& outcome) const {
  ComponentReport report{.component = std::string(library_.component)};
  if (soname_.empty()) return report;
  const Answers answers(outcome.out);
  report.path = real_path(answers.text("path").empty() ? front_ : answers.text("path"));
  if (report.path.empty()) {
    report.blame(Status::unreachable, {}, fmt::format("the loader finds no {}", soname_));
    return report;
  }
  report.version = version_of(report.path, answers);
  if (find_damage(report) || find_stray_part(report, answers)) return report;
  if (!outcome.succeeded()) {
    const std::string refusal = answers.text("error");
    report.blame(Status::broken, report.path,
                 fmt::format("{}{}", report.path,
                             refusal.empty() ? ' ' + outcome.failure() : " will not load: " + refusal));
    return report;
  }
  judge_origin(report, answers);
  if (report.status == Status::ok) check_other_names(report, answers);
  check_python(report);
  return report;
}

}  // namespace cudaenv::probe
