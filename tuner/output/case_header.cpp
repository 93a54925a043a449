#include "tuner/output/case_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "harness/user/kernel_plan.hpp"
#include "tuner/base/values.hpp"
#include "tuner/output/cpp_text.hpp"
#include "tuner/output/launch_rules.hpp"

namespace redtune::tuner {
namespace {

using Result = const WorkloadResult*;
using Values = std::map<std::string, i64>;

Values values_of(Result result) {
  Values values;
  in_context(in_quotes(result->name), [&] {
    for (const auto& [name, text] : harness::parse_definitions(result->best.value().config.parameters))
      values[name] = harness::evaluate(text, {});
  });
  return values;
}

// What one build of the user's program fixes: which axes there are, and the macros' values.
Values build_of(Result result) {
  Values values = values_of(result);
  for (auto& [name, value] : values) {
    if (!result->workload.kernel->as_case->macros.contains(name)) value = 0;
  }
  return values;
}

std::string condition_for(const harness::KernelSpec& spec, const Coverage& shapes) {
  const auto within = [](const char* side, Range range) {
    if (range.min == range.max) return fmt::format("{} == {}ULL", side, range.min);
    return fmt::format("{0} >= {1}ULL && {0} <= {2}ULL", side, std::max<u64>(range.min, 1), range.max);
  };
  if (!spec.as_case->has_rows) return within("n", shapes.columns);
  return within("rows", shapes.rows) + " && " + within("columns", shapes.columns);
}

// First the shapes that were measured. The sizes between them follow only if the case refuses none, since its
// conditions are code that a header cannot carry.
std::string choices_of(const std::string& type, const std::vector<Result>& winners) {
  std::vector<std::string> lines;
  for (const bool measured : {true, false}) {
    for (const Result winner : winners) {
      const harness::KernelSpec& spec = winner->workload.kernel.value();
      const harness::Extent extent = harness::extent_of(winner->workload);
      const bool is_flat = spec.layout == Layout::whole;
      if (!measured && (spec.as_case->has_conditions || (is_flat && spec.as_case->has_rows))) continue;
      const u64 columns = spec.as_case->has_rows ? extent.columns : extent.elements();
      const Coverage shapes =
          measured ? Coverage{{extent.rows, extent.rows}, {columns, columns}} : winner->coverage;
      std::vector<std::string> values;
      for (const auto& [name, value] : values_of(winner)) values.push_back(integer_literal(value));
      const std::string line = fmt::format("  if ({}) return {}{{{}}};\n", condition_for(spec, shapes), type,
                                           fmt::join(values, ", "));
      if (!std::ranges::contains(lines, line)) lines.push_back(line);
    }
  }
  return fmt::format("{}", fmt::join(lines, ""));
}

// A program has one build, which is that of the largest shape's winner.
void add_case(const std::string& words, const std::string& gpu, const std::string& name_space,
              std::vector<Result> winners, LaunchCode& code) {
  std::ranges::sort(winners, {}, [](Result one) {
    return std::tuple(harness::extent_of(one->workload).elements(), one->name, one->best->timing.time_us,
                      one->best->config.parameters);
  });
  const Result largest = winners.back();
  const harness::CaseSpec& facts = *largest->workload.kernel->as_case;
  std::erase_if(winners, [&](Result one) {
    return build_of(one) != build_of(largest) || one->workload.kernel->as_case->has_rows != facts.has_rows;
  });
  const std::string type = as_identifier(words + " axes");
  std::string members;
  for (const auto& [name, value] : values_of(largest)) {
    members += fmt::format("  int {};\n", parameter_member(name));
    if (facts.macros.contains(name))
      code.macros += fmt::format("#define {} {}\n",
                                 as_identifier(fmt::format("{} {} {}", name_space, words, name)), value);
  }
  code.declarations += fmt::format(
      "struct {0} {{\n  static constexpr const char* gpu = {1};\n{2}}};\n\n"
      "// Empty for a shape that no winner is known to suit.\n"
      "constexpr std::optional<{0}> {0}_for({3}) {{\n{4}  return std::nullopt;\n}}\n\n",
      type, string_literal(gpu), members,
      facts.has_rows ? "unsigned long long rows, unsigned long long columns" : "unsigned long long n",
      choices_of(type, winners));
}

}  // namespace

LaunchCode case_code(std::span<const Report> reports, const std::string& name_space) {
  // By case, then GPU.
  std::map<std::string, std::map<std::string, std::vector<Result>>> cases;
  for (const Report& report : reports) {
    for (const WorkloadResult& result : report.workloads) {
      if (result.best && result.workload.is_case())
        cases[result.workload.kernel->kernel][report.device.name].push_back(&result);
    }
  }
  LaunchCode code;
  for (const auto& [name, gpus] : cases) {
    for (const auto& [gpu, winners] : gpus)
      add_case(gpus.size() > 1 ? fmt::format("{} {}", name, gpu) : name, gpu, name_space, winners, code);
  }
  return code;
}

}  // namespace redtune::tuner
