#include "tuner/output/launch_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include "harness/user/kernel_plan.hpp"
#include "runtime/errors.hpp"
#include "tuner/base/values.hpp"
#include "tuner/output/cpp_text.hpp"
#include "tuner/output/launch_rules.hpp"
#include "tuner/output/launch_support.hpp"
#include "tuner/report/describe.hpp"

namespace redtune::tuner {
namespace {

using harness::KernelSpec;

constexpr const char* no_grid_for =
    "\n  static unsigned grid_for(unsigned long long) = delete;  // Use plan().\n";

// One winner's code, which does not yet depend on its name.
struct WinnerCode {
  const Report* report = nullptr;
  const WorkloadResult* result = nullptr;
  std::string members;
  std::string rules;
  harness::Definitions macros;

  [[nodiscard]] const KernelSpec& spec() const { return result->workload.kernel.value(); }
  [[nodiscard]] u64 elements() const { return harness::extent_of(result->workload).elements(); }
};

// A value that is not a whole number may be a type or a name that the header cannot see, so it stays text.
// So does one that the compiler reads otherwise than the spec's expressions do, such as 010.
std::string parameter_line(const std::string& name, const std::string& value,
                           const harness::Variables& numbers) {
  const auto number = numbers.find(name);
  const bool is_number = number != numbers.end() &&
                         (value == "true" || value == "false" || value == std::to_string(number->second));
  return fmt::format("  static constexpr {} {} = {};\n", is_number ? "auto" : "const char*",
                     parameter_member(name),
                     is_number ? integer_literal(number->second) : string_literal(value));
}

// All that a spec can sweep over. Anything else comes from an edited report, and could be code.
bool is_number_or_name(const std::string& value) {
  return !value.empty() && std::ranges::all_of(value, [](char c) {
    return c == ':' || c == '.' || c == '-' || !harness::leading_word({&c, 1}).empty();
  });
}

// Whether n is all that it takes to find the grid and to know that the launch is legal.
bool goes_by_count(const KernelSpec& spec) {
  std::string expressions = spec.elements_per_block + ' ' + spec.shared_bytes;
  for (const std::string& constraint : spec.constraints) expressions += ' ' + constraint;
  for (const auto& [name, expression] : spec.tied) expressions += ' ' + expression;
  const std::set<std::string> words = harness::words_in(expressions);
  constexpr std::array shape = {"rows", "columns", "pitch", "pitch_bytes"};
  return spec.rows_per_block.empty() &&
         !(harness::takes_rows(spec) &&
           std::ranges::any_of(shape, [&](const char* name) { return words.contains(name); }));
}

harness::KernelPlan plan_on(const WinnerCode& winner, const harness::Workload& workload) {
  return harness::plan_kernel(winner.spec(), winner.result->best.value().config, harness::extent_of(workload),
                              winner.report->device.limits);
}

LaunchChoice choice_of(const WinnerCode& winner) {
  const harness::KernelPlan plan = plan_on(winner, winner.result->workload);
  if (!plan.refusal.empty()) throw InputError(plan.refusal);
  const auto& [rows, columns] = winner.result->coverage;
  return {winner.result->best.value().config.grid, plan.passes.front(), rows.max * columns.max};
}

void add_parameters(WinnerCode& code, const harness::Pass& pass) {
  for (const auto& [name, value] : harness::parse_definitions(pass.definitions)) {
    code.members += parameter_line(name, value, pass.variables);
    if (is_number_or_name(value)) code.macros[name] = value;
  }
}

WinnerCode code_of(const Report& report, const WorkloadResult& result) {
  WinnerCode code{&report, &result};
  const Winner& best = result.best.value();
  harness::check_expressions(code.spec());
  const LaunchChoice choice = choice_of(code);
  const harness::Pass& pass = choice.tuned;
  const auto [grid, block] = std::pair(pass.launch.grid, pass.launch.block);
  code.rules = launch_rules(code.spec(), {&choice, 1}, report.device.limits);
  code.members = fmt::format(
      "  static constexpr const char* gpu = {};\n"
      "  static constexpr const char* workload = {};\n"
      "  static constexpr double time_us = {:.3f};\n\n"
      "  // The first pass at the size that was tuned. For any other, see plan().\n"
      "  static constexpr dim3 grid{{{}, {}, {}}};\n"
      "  static constexpr dim3 block{{{}, {}, {}}};\n"
      "  static constexpr unsigned shared_bytes = {};\n"
      "  static constexpr unsigned long long elements_per_block = {};\n",
      string_literal(report.device.name), string_literal(result.name), best.timing.time_us, grid.x, grid.y,
      grid.z, block.x, block.y, block.z, pass.launch.shared_bytes, pass.variables.at("elements_per_block"));
  add_parameters(code, pass);
  if (!goes_by_count(code.spec())) code.members += no_grid_for;
  return code;
}

bool are_alike(const LaunchChoice& a, const LaunchChoice& b) {
  const auto key = [](const LaunchChoice& choice) {
    return std::tuple(describe(choice.grid), describe(choice.tuned.launch.block),
                      choice.tuned.launch.shared_bytes);
  };
  return key(a) == key(b);
}

// One struct for all the sizes. A program has one build of its kernel, so it has the parameters of the
// largest size's winner, and leaves out the winners that need others.
std::optional<WinnerCode> code_for_any_size(const std::map<std::string, WinnerCode>& shapes) {
  std::vector<const WinnerCode*> winners;
  winners.reserve(shapes.size());
  for (const auto& [shape, code] : shapes) winners.push_back(&code);
  std::ranges::stable_sort(winners, {}, &WinnerCode::elements);
  const WinnerCode& largest = *winners.back();
  const auto is_another_kernel = [&](const WinnerCode* winner) { return winner->spec() != largest.spec(); };
  if (winners.size() == 1 || std::ranges::any_of(winners, is_another_kernel)) return std::nullopt;
  const harness::Pass compiled = choice_of(largest).tuned;
  std::vector<LaunchChoice> choices;
  for (const WinnerCode* winner : winners) {
    const harness::KernelPlan at_largest = plan_on(*winner, largest.result->workload);
    if (at_largest.passes.empty() || at_largest.passes.front().definitions != compiled.definitions) continue;
    LaunchChoice choice = choice_of(*winner);
    if (!choices.empty() && are_alike(choices.back(), choice)) choices.pop_back();
    // A size that was tuned keeps its own winner.
    if (!choices.empty())
      choices.back().most_elements = std::min(choices.back().most_elements, winner->elements() - 1);
    choices.push_back(std::move(choice));
  }
  WinnerCode code{.rules = launch_rules(largest.spec(), choices, largest.report->device.limits)};
  code.members =
      fmt::format("  static constexpr const char* gpu = {};\n", string_literal(largest.report->device.name));
  add_parameters(code, compiled);
  code.members += no_grid_for;
  return code;
}

// Of two winners for the same, the first in order of text stays, so that the reports' order cannot matter.
void keep_one(WinnerCode& kept, WinnerCode other) {
  if (!kept.members.empty() && kept.spec().kernel != other.spec().kernel) {
    throw InputError(
        fmt::format("{} and {} would get one name; write a header for each, with its own --namespace",
                    in_quotes(kept.spec().kernel), in_quotes(other.spec().kernel)));
  }
  if (kept.members.empty() || std::tie(other.members, other.rules) < std::tie(kept.members, kept.rules))
    kept = std::move(other);
}

}  // namespace

LaunchCode launch_code(std::span<const Report> reports, const std::string& name_space) {
  // By kernel, then GPU and shape.
  std::map<std::string, std::map<std::string, std::map<std::string, WinnerCode>>> kernels;
  for (const Report& report : reports) {
    for (const WorkloadResult& result : report.workloads) {
      if (!result.best || !result.workload.kernel || result.workload.is_case()) continue;
      const std::string shape =
          result.name.substr(0, result.name.rfind("/kernel=")).substr(result.name.find('/') + 1);
      keep_one(kernels[harness::plain_name(result.workload.kernel->kernel)][report.device.name][shape],
               in_context(in_quotes(result.name), [&] { return code_of(report, result); }));
    }
  }
  if (kernels.empty()) return {};
  std::string rules;
  std::string structs;
  std::string macros;
  const auto add = [&](const std::string& words, const WinnerCode& code) {
    const std::string name = as_identifier(words + " launch");
    rules += fmt::format("\nstruct {}_rules {{\n{}}};\n", name, code.rules);
    structs += fmt::format("struct {0} : launch_detail::Launch<launch_detail::{0}_rules> {{\n{1}}};\n\n",
                           name, code.members);
    for (const auto& [parameter, value] : code.macros)
      macros += fmt::format("#define {} {}\n",
                            as_identifier(fmt::format("{} {} {}", name_space, name, parameter)), value);
  };
  for (const auto& [kernel, gpus] : kernels) {
    for (const auto& [gpu, shapes] : gpus) {
      const std::string words = gpus.size() > 1 ? fmt::format("{} {}", kernel, gpu) : kernel;
      for (const auto& [shape, code] : shapes)
        add(shapes.size() > 1 ? fmt::format("{} {}", words, shape) : words, code);
      if (const std::optional<WinnerCode> code = code_for_any_size(shapes)) add(words, *code);
    }
  }
  return {fmt::format("namespace launch_detail {{\n{}{}\n}}  // namespace launch_detail\n\n{}",
                      launch_support, rules, structs),
          macros.empty() ? "" : "\n// The compile-time parameters again, for #if and for types.\n" + macros};
}

}  // namespace redtune::tuner
