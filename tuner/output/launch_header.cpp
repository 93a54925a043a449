#include "tuner/output/launch_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "harness/user/kernel_plan.hpp"
#include "runtime/errors.hpp"
#include "tuner/base/values.hpp"
#include "tuner/output/cpp_text.hpp"
#include "tuner/output/launch_rules.hpp"
#include "tuner/output/launch_support.hpp"

namespace redtune::tuner {
namespace {

using harness::KernelSpec;

// One winner's code, which does not yet depend on its name.
struct WinnerCode {
  std::string kernel;
  std::string members;
  std::string rules;
  harness::Definitions macros;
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

WinnerCode code_of(const Report& report, const WorkloadResult& result) {
  const KernelSpec& spec = result.workload.kernel.value();
  const Winner& best = result.best.value();
  harness::check_expressions(spec);
  const harness::KernelPlan plan =
      harness::plan_kernel(spec, best.config, harness::extent_of(result.workload), report.device.limits);
  if (!plan.refusal.empty()) throw InputError(plan.refusal);
  const harness::Pass& pass = plan.passes.front();
  const auto [grid, block] = std::pair(pass.launch.grid, pass.launch.block);
  WinnerCode code{.kernel = spec.kernel,
                  .rules = launch_rules(spec, best.config.grid, pass, report.device.limits)};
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
  for (const auto& [name, value] : harness::parse_definitions(pass.definitions)) {
    code.members += parameter_line(name, value, pass.variables);
    if (is_number_or_name(value)) code.macros[name] = value;
  }
  if (!goes_by_count(spec)) {
    code.members +=
        "\n  static unsigned grid_for(unsigned long long) = delete;  // Use plan(kernel, rows, columns).\n";
  }
  return code;
}

// Of two winners for the same, the first in order of text stays, so that the reports' order cannot matter.
void keep_one(WinnerCode& kept, WinnerCode other) {
  if (!kept.members.empty() && kept.kernel != other.kernel) {
    throw InputError(
        fmt::format("{} and {} would get one name; write a header for each, with its own --namespace",
                    in_quotes(kept.kernel), in_quotes(other.kernel)));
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
      if (!result.best || !result.workload.kernel) continue;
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
  for (const auto& [kernel, gpus] : kernels) {
    for (const auto& [gpu, shapes] : gpus) {
      for (const auto& [shape, code] : shapes) {
        const std::string name = as_identifier(fmt::format(
            "{} {} {} launch", kernel, gpus.size() > 1 ? gpu : "", shapes.size() > 1 ? shape : ""));
        rules += fmt::format("\nstruct {}_rules {{\n{}}};\n", name, code.rules);
        structs += fmt::format("struct {0} : launch_detail::Launch<launch_detail::{0}_rules> {{\n{1}}};\n\n",
                               name, code.members);
        for (const auto& [parameter, value] : code.macros) {
          macros += fmt::format("#define {} {}\n",
                                as_identifier(fmt::format("{} {} {}", name_space, name, parameter)), value);
        }
      }
    }
  }
  return {fmt::format("namespace launch_detail {{\n{}{}\n}}  // namespace launch_detail\n\n{}",
                      launch_support, rules, structs),
          macros.empty() ? "" : "\n// The compile-time parameters again, for #if and for types.\n" + macros};
}

}  // namespace redtune::tuner
