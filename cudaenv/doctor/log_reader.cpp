#include "doctor/log_reader.hpp"

#include "doctor/complaints.hpp"
#include "link/state.hpp"
#include "toolkit/catalogue.hpp"

namespace cudaenv::doctor {
namespace {

constexpr std::size_t window_size = 65536;
constexpr std::size_t quoted_margin = 160;
constexpr std::size_t near_margin = 300;
constexpr std::size_t folder_margin = 700;
constexpr std::size_t look_back = 1024;
constexpr std::size_t last_words_size = 16384;
constexpr std::uint64_t lines_of_one_message = 3;

std::uint64_t lines_in(std::string_view text) { return std::ranges::count(text, '\n'); }

/// Those that show on which machine a log was written. pip builds in temporary folders, which show nothing.
Strings folders_named_in(std::string context) {
  std::ranges::replace_if(
      context,
      [](char c) {
        return !is_letter_or_digit(c) && !contains("/._-+", {&c, 1});
      },
      ' ');
  Strings folders;
  for (const std::string& word : words(context.erase(0, context.find(' ')))) {
    if (!word.starts_with('/') || contains(word, "tmp") || contains(word, "/pip-") ||
        contains(word, "/.cache/"))
      continue;
    if (contains(word, "-packages/")) {
      add_once(folders, fmt::format("{}-packages", before(word, "-packages/")));
    } else if (word.starts_with("/home/") && contains(word.substr(6), "/")) {
      add_once(folders, word.substr(0, word.find('/', 6)));
    }
  }
  return folders;
}

/// That of an nvcc in the message; else the last of the usual ones, which is in the command that drew it.
std::string root_named_in(const std::string& message, std::string_view context) {
  for (const std::string& word : words(message)) {
    const std::string_view path = trim(word, "'\":,.");
    if (path.starts_with('/') && path.ends_with("/bin/nvcc") && !before(path, "/bin/nvcc").empty())
      return std::string(before(path, "/bin/nvcc"));
  }
  constexpr std::string_view usual = link::default_link;
  const std::size_t start = context.rfind(usual);
  if (start == std::string_view::npos) return {};
  const std::size_t end = context.find_first_not_of("-.0123456789", start + usual.size());
  return end != std::string_view::npos && context[end] == '/'
             ? std::string(context.substr(start, end - start))
             : "";
}

bool names_library(const LogMatch& match) {
  return !match.subject.empty() &&
         (contains(match.text, "-l" + match.subject) || contains(match.subject, ".so"));
}

/// In `libgomp.so.1, needed by /lib/libcublas.so.12, not found`, the second library is there.
bool follows_needed_by(std::string_view text, std::size_t start) {
  const std::size_t word = text.find_last_of(" \r\n", start);
  return word != std::string_view::npos && text.substr(0, word).ends_with(" needed by");
}

/// The lines that hold a match, cut short and joined.
std::string quotation(std::string_view text, const Pattern::Match& match) {
  const std::size_t line_start = text.find_last_of("\r\n", match.start) + 1;
  const std::size_t start = std::max(line_start, match.start - std::min(match.start, quoted_margin));
  const std::size_t matched = std::max(match.start, match.end);
  const std::size_t end = std::min(text.find_first_of("\r\n", matched), matched + quoted_margin);
  return join(words(text.substr(start, end - start)), " ");
}

}  // namespace

std::string LogMatch::library() const {
  if (family->about == Subject::linked) {
    const bool is_static = contains(subject, "_static") || is_one_of(subject, {"cudadevrt", "culibos"});
    return subject.starts_with("lib") ? subject : fmt::format("lib{}.{}", subject, is_static ? "a" : "so");
  }
  // cuDNN tries a part's full version first, and is content with its major.
  const Version suffix = toolkit::suffix_of(subject);
  return toolkit::addon_owning(subject).empty() || suffix.empty()
             ? subject
             : fmt::format("{}.so.{}", toolkit::stem_of(subject), suffix[0]);
}

bool LogMatch::is_about_header() const {
  return family->about == Subject::header ||
         (family->about == Subject::identifier && subject.ends_with(".h"));
}

std::string LogMatch::header() const {
  for (const std::string& word : words(contains(subject, ".") ? "" : text)) {
    std::string path(trim(word, "\"'<>:"));
    const bool is_plain = std::ranges::all_of(path, [](char c) {
      return is_letter_or_digit(c) || contains("/._-", {&c, 1});
    });
    if (path.starts_with(subject + '/') && is_plain && !contains(path, "..")) return path;
  }
  return subject;
}

std::string LogMatch::addon() const {
  return toolkit::is_addon(lower(subject)) ? lower(subject) : std::string(toolkit::addon_owning(library()));
}

void LogReader::read(std::string_view bytes) {
  while (bytes_.size() + bytes.size() >= window_size) {
    const std::string_view rest = bytes.substr(0, window_size - bytes_.size());
    lines_.clean(bytes_.empty() ? rest : std::string_view(bytes_ += rest), text_);
    bytes.remove_prefix(rest.size());
    bytes_.clear();
    if (text_.size() < window_size / 2) continue;
    scan_to(text_.size() - Pattern::reach);
    passed_.swap(text_);
    text_.assign(passed_, scanned_ - look_back);
    passed_.resize(scanned_ - look_back);
    scanned_ = look_back;
    lines_before_ = lines_.count() - lines_in(text_);
  }
  bytes_ += bytes;
}

void LogReader::scan_to(std::size_t end) {
  static const PatternIndex index(message_families());
  for (const PatternIndex::Candidate& candidate : index.find(text_, scanned_, end, unmatched_)) {
    if (unmatched_[candidate.family]) try_pattern(candidate);
  }
  scanned_ = end;
}

void LogReader::try_pattern(const PatternIndex::Candidate& candidate) {
  const auto match = candidate.pattern->match(text_, candidate.anchor_end);
  if (!match || follows_needed_by(text_, match->start)) return;
  const MessageFamily& family = message_families()[candidate.family];
  const std::string_view text = text_;
  const auto around = [&](std::size_t margin) {
    const std::size_t start = match->start - std::min(match->start, margin);
    return text.substr(start, candidate.anchor_end - start + near_margin);
  };
  const auto is_near = [&](const std::string& word) { return contains(around(near_margin), word); };
  if ((!family.near.empty() && std::ranges::none_of(family.near, is_near)) ||
      std::ranges::any_of(family.unless, is_near))
    return;
  unmatched_.reset(candidate.family);
  const std::string_view context = around(folder_margin);
  LogMatch& found = matches_.emplace_back(
      LogMatch{&family, lines_before_ + lines_in(text.substr(0, match->start)) + 1, quotation(text, *match),
               match->subject,
               folders_named_in(fmt::format("{}{}", match->start <= folder_margin ? " " : "", context))});
  found.named_root = root_named_in(found.text, context);
  found.is_near_cmake = contains(context, "CMake");
  found.is_remark = found.text.starts_with("-- ");
}

/// Reading word by word is slow, so it is kept for the end of a log, where a program says why it stopped.
void LogReader::read_last_words() {
  const std::string text = passed_ + text_;
  const std::optional<Complaint> complaint =
      first_complaint(std::string_view(text).substr(text.size() - std::min(text.size(), last_words_size)));
  if (!complaint) return;
  const auto start = static_cast<std::size_t>(complaint->line.data() - text.data());
  const std::size_t context = start - std::min(start, folder_margin);
  matches_.push_back(
      {complaint->family, lines_.count() - lines_in(std::string_view(text).substr(start)) + 1,
       join(words(complaint->line.substr(0, 2 * quoted_margin)), " "),
       complaint->family->about == Subject::none ? "" : complaint->part,
       folders_named_in((context == 0 ? " " : "") + text.substr(context, start - context + near_margin))});
}

std::vector<LogMatch> LogReader::finish() {
  lines_.clean(bytes_, text_);
  lines_.finish(text_);
  scan_to(text_.size());
  if (std::ranges::all_of(matches_, &MessageFamily::weak, &LogMatch::family)) read_last_words();
  for (LogMatch& match : matches_) {
    match.first_line = match.line;
    for (const LogMatch& other : matches_) {
      // Lines that each name another library are messages of their own.
      if (other.line + lines_of_one_message >= match.line && !(names_library(other) && names_library(match)))
        match.first_line = std::min(match.first_line, other.line);
    }
  }
  // Where one message fits several families, the most specific goes first.
  std::ranges::sort(matches_, {}, [](const LogMatch& match) {
    return std::tuple(match.family->weak, match.is_remark, match.first_line, match.family);
  });
  return matches_;
}

}  // namespace cudaenv::doctor
