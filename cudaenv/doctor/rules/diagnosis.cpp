#include "doctor/diagnosis.hpp"

#include "doctor/rules/rules.hpp"

namespace cudaenv::doctor {

Findings diagnose(const Facts& facts) {
  Reporter report{facts};
  for (const Topic& topic :
       {driver_rules, variable_rules, build_variable_rules, choice_rules, contents_rules, compiler_rules,
        architecture_rules, library_rules, import_rules, package_rules, native_file_rules, project_rules}) {
    for (const auto rule : topic.always) rule(facts, report);
    for (const auto rule : topic.with_nvcc) {
      if (facts.can_compile()) rule(facts, report);
    }
    for (const Import& one : facts.imports) {
      for (const auto rule : topic.for_each_framework) rule(facts, one, report);
    }
  }
  return ranked(std::move(report.findings));
}

}  // namespace cudaenv::doctor
