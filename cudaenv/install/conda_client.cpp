#include "install/conda_client.hpp"

#include <array>

#include "base/writing.hpp"
#include "dialect/shell.hpp"
#include "loader/mapped_file.hpp"
#include "loader/search.hpp"
#include "machine/probe_call.hpp"

namespace cudaenv::install {
namespace {

ParsedJson answer_in(const Outcome& outcome) {
  try {
    return parse_json(outcome.out);
  } catch (const Error&) {
    return {};
  }
}

/// Each client puts its explanation in another place.
std::string complaint_in(const Outcome& outcome) {
  const ParsedJson answer = answer_in(outcome);
  std::string complaint = text_in(answer, "message");
  for (const ParsedJson& line : member(answer, "log_history")) {
    if (complaint.empty() && is_one_of(text_in(line, "level"), {"error", "critical"}))
      complaint = text_in(line, "message");
  }
  if (complaint.empty()) complaint = join(texts_in(answer, "solver_problems"), "; ");
  return complaint.empty() ? outcome.failure() : complaint;
}

bool is_unsolvable(const Outcome& outcome) {
  const ParsedJson answer = answer_in(outcome);
  const std::string exception = text_in(answer, "exception_name");
  return !texts_in(answer, "solver_problems").empty() || contains(exception, "Unsatisfiable") ||
         starts_with_any(exception, {"PackagesNotFound", "ResolvePackageNotFound"});
}

std::string unmet_specs(const std::string& complaint, const Strings& specs) {
  const Strings mentioned = words(replace_all(replace_all(complaint, "=", " "), "[", " "));
  Strings named = specs;
  std::erase_if(named, [&](const std::string& spec) {
    return !includes(mentioned, spec.substr(0, spec.find_first_of("=<>")));
  });
  if (named.empty()) named = specs;
  constexpr std::size_t most = 3;
  const std::string rest = named.size() > most ? fmt::format(" and {} more", named.size() - most) : "";
  named.resize(std::min(named.size(), most));
  return fmt::format("conda-forge has nothing that fits `{}`{}", join(named, " "), rest);
}

}  // namespace

CondaClient::CondaClient(const InstallContext& context) : context_(context) {
  const Environment& environment = context.environment;
  for (const std::string& name :
       Strings{environment.get("MAMBA_EXE"), "micromamba", "mamba", environment.get("CONDA_EXE"), "conda"}) {
    if (program_.empty() && !name.empty()) program_ = environment.find_program(name);
  }
  if (program_.empty()) throw Error("there is no micromamba, mamba or conda on PATH");
}

Job CondaClient::job(Strings arguments, const Strings& specs) const {
  arguments.insert(arguments.begin(), program_.string());
  if (!specs.empty()) append(arguments, {"--override-channels", "--channel", "conda-forge"});
  append(arguments, specs);
  Job job{.command = arguments,
          .environment = context_.environment,
          .time_limit = std::chrono::hours(48),
          .folder = "/",
          .activity = "asking conda-forge"};
  // The solver would refuse a CUDA newer than this machine's driver. The work may be for another machine.
  job.environment.set("CONDA_OVERRIDE_CUDA", "99.0");
  job.environment.set("CONDA_REGISTER_ENVS", "false");
  job.environment.set("CONDA_ALWAYS_SOFTLINK", "false");  // Links into the cache would not outlive it.
  job.environment.set("MAMBA_ALWAYS_SOFTLINK", "false");
  return job;
}

/// One sentence. The client's whole explanation goes in a file.
CondaError CondaClient::refusal(const Job& job, const Outcome& outcome, const Strings& specs) const {
  const std::string complaint = complaint_in(outcome);
  const std::string in_a_line = join(words(complaint), " ");
  constexpr std::size_t longest = 200;
  std::string sentence = is_unsolvable(outcome) ? unmet_specs(complaint, specs)
                                                : name_of(program_) + ": " + in_a_line.substr(0, longest);
  if (!is_unsolvable(outcome) && in_a_line.size() <= longest) return {sentence, complaint};
  log_ += fmt::format("$ {}\n{}\n{}\n", dialect::command_line(job.command), complaint, outcome.err);
  if (const fs::path file = context_.state / "conda.log"; can_write_in(context_.state)) {
    write_atomically(file, log_, 0600);  // A mirror's address may hold a token.
    sentence += fmt::format(" (the details are in {})", context_.places.show(file));
  }
  return {sentence, complaint};
}

ParsedJson CondaClient::ask(Job question, const Strings& specs) const {
  for (const char* client : {"CONDA", "MAMBA"}) {
    for (const auto& [setting, value] :
         {std::pair("_REMOTE_CONNECT_TIMEOUT_SECS",
                    fmt::format("{}", machine::time_limit_in(question.environment).count())),
          std::pair("_REMOTE_MAX_RETRIES", fmt::format("{}", 1))}) {
      if (!question.environment.has(fmt::format("{}{}", client, setting)))
        question.environment.set(fmt::format("{}{}", client, setting), value);
    }
  }
  question.time_limit = std::chrono::minutes(15);
  const Outcome outcome = run(question);
  ParsedJson answer = answer_in(outcome);
  const bool found_none =
      text_in(answer, "exception_name").starts_with("PackagesNotFound") && question.command[1] == "search";
  if ((outcome.succeeded() && !answer.is_null()) || found_none) return answer;
  throw refusal(question, outcome, specs);
}

ParsedJson CondaClient::search(const std::string& name) const {
  const ParsedJson answer = ask(job({"search", "--json"}, {name}), {name});
  return answer.contains("result") ? member(answer["result"], "pkgs") : member(answer, name);
}

/// conda tells nothing more of a package that is already in its cache.
ParsedJson CondaClient::cached_record(const ParsedJson& link) const {
  if (caches_.empty()) caches_ = texts_in(ask(job({"info", "--json"}, {})), "pkgs_dirs");
  for (const std::string& cache : caches_) {
    if (const auto text =
            read_file(fs::path(cache) / text_in(link, "dist_name") / "info/repodata_record.json"))
      return parse_json(*text);
  }
  return {};
}

std::vector<Package> CondaClient::solve(const Strings& specs) const {
  const TemporaryFolder unused(context_.places.temporary);
  const ParsedJson answer = ask(
      job({"create", "--json", "--yes", "--dry-run", "--prefix", (unused.path() / "prefix").string()}, specs),
      specs);
  std::vector<Package> packages;
  for (const ParsedJson& link : member(member(answer, "actions"), "LINK")) {
    ParsedJson record = link;
    for (const ParsedJson& fetch : member(member(answer, "actions"), "FETCH")) {
      if (text_in(fetch, "name") == text_in(link, "name")) record = fetch;
    }
    if (member(record, "sha256").is_null()) record = cached_record(link);
    packages.push_back({text_in(link, "name"), text_in(link, "version"), text_in(link, "build_string"),
                        text_in(record, "sha256"), number_in(record, "size"),
                        replace_all(text_in(record, "license"), "LicenseRef-", "")});
    for (const std::string& dependency : texts_in(record, "depends"))
      packages.back().dependencies.emplace_back(before(dependency, " "));
    if (!selection::is_sha256(packages.back().sha256))
      throw Error(fmt::format("{} gives no SHA-256 for {}", name_of(program_), packages.back().name));
  }
  std::ranges::sort(packages, {}, &Package::name);
  return packages;
}

void CondaClient::create(const fs::path& prefix, const std::vector<Package>& packages) const {
  Strings specs;
  std::ranges::transform(packages, std::back_inserter(specs), spec_of);
  // After `create`, a client would tell the user to activate this folder. An empty environment avoids that.
  make_folders(prefix / "conda-meta");
  write_new_file(prefix / "conda-meta/history", "");
  Strings arguments{"install", "--yes", "--no-deps", "--prefix", prefix.string()};
  if (!context_.on_terminal) arguments.emplace_back("--json");
  Job creation = job(arguments, specs);
  creation.show_output = context_.on_terminal;
  creation.activity = context_.on_terminal ? "" : "fetching from conda-forge";
  if (const Outcome outcome = run(creation); !outcome.succeeded()) {
    throw Error(fmt::format("nothing was installed; {}", refusal(creation, outcome, specs).what()),
                "the same command goes on from what was downloaded");
  }
  for (const Package& package : packages) {
    const fs::path record =
        prefix / "conda-meta" / fmt::format("{}-{}-{}.json", package.name, package.version, package.build);
    const std::string found =
        text_in(parse_json(read_file(record, std::size_t{64} << 20U).value_or("{}")), "sha256");
    if (found == package.sha256) continue;
    throw Error(fmt::format("{} did not install {} with the SHA-256 {}", name_of(program_), spec_of(package),
                            package.sha256),
                fmt::format("run `{} clean --all`, then try again", name_of(program_)));
  }
}

std::string spec_of(const Package& package) {
  return fmt::format("{}=={}{}{}", package.name, package.version, package.build.empty() ? "" : "=",
                     package.build);
}

int system_cxx_runtime() {
  // The GLIBCXX_3.4.N that each gcc major brought.
  constexpr std::array<std::pair<int, int>, 9> firsts{
      {{34, 15}, {33, 14}, {31, 13}, {30, 12}, {29, 11}, {28, 10}, {26, 9}, {25, 8}, {23, 7}}};
  const loader::MappedFile library(loader::LibrarySearch(Environment()).find("libstdc++.so.6"));
  const Strings versions = loader::Elf(library.bytes()).defined_versions();
  for (const auto& [symbols, gcc] : firsts) {
    if (includes(versions, fmt::format("GLIBCXX_3.4.{}", symbols))) return gcc;
  }
  return 0;
}

}  // namespace cudaenv::install
