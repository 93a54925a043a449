#include "tuner/output/launch_header.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/user/kernel_plan.hpp"
#include "runtime/errors.hpp"
#include "tuner/base/values.hpp"

namespace redtune::tuner {
namespace {

using Literal = std::string (*)(std::string_view);

std::string as_identifier(std::string_view text) {
  std::string name;
  for (const char c : text) {
    if (!harness::leading_word({&c, 1}).empty()) {
      name += c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  return name.empty() || (name[0] >= '0' && name[0] <= '9') ? "kernel_" + name : name;
}

// A value that is not a whole number may be a type or a name that the header cannot see, so it stays text.
std::string parameter_line(const std::string& name, const std::string& value,
                           const harness::Variables& numbers, Literal literal) {
  const auto number = numbers.find(name);
  if (number == numbers.end())
    return fmt::format("  static constexpr const char* {}_value = {};\n", as_identifier(name),
                       literal(value));
  return fmt::format("  static constexpr auto {}_value = {};\n", as_identifier(name), number->second);
}

std::string members_of(const Report& report, const WorkloadResult& result, Literal literal) {
  const harness::KernelSpec& spec = result.workload.kernel.value();
  const Winner& best = result.best.value();
  const harness::KernelPlan plan =
      harness::plan_kernel(spec, best.config, harness::extent_of(result.workload), report.device.limits);
  if (!plan.refusal.empty()) throw InputError(fmt::format("{}: {}", in_quotes(result.name), plan.refusal));
  const harness::Pass& pass = plan.passes.front();
  const auto [grid, block] = std::pair(pass.launch.grid, pass.launch.block);
  std::string text = fmt::format(
      "  static constexpr const char* gpu = {};\n"
      "  static constexpr const char* workload = {};\n"
      "  static constexpr double time_us = {:.3f};\n\n"
      "  static constexpr dim3 grid{{{}, {}, {}}};  // For the size that was tuned.\n"
      "  static constexpr dim3 block{{{}, {}, {}}};\n"
      "  static constexpr unsigned shared_bytes = {};\n"
      "  static constexpr unsigned long long elements_per_block = {};\n",
      literal(report.device.name), literal(result.name), best.timing.time_us, grid.x, grid.y, grid.z, block.x,
      block.y, block.z, pass.launch.shared_bytes, pass.variables.at("elements_per_block"));
  if (spec.rows_per_block.empty()) {
    text += fmt::format(
        "  static constexpr unsigned grid_for({}) {{ return {}; }}\n",
        best.config.grid.rule == Grid::Rule::cover ? "unsigned long long n" : "unsigned long long",
        best.config.grid.rule == Grid::Rule::cover
            ? "static_cast<unsigned>((n + elements_per_block - 1) / elements_per_block)"
            : std::to_string(grid.x));
  }
  // With a suffix, since the name itself may be a macro.
  for (const auto& [name, value] : harness::parse_definitions(pass.definitions))
    text += parameter_line(name, value, pass.variables, literal);
  return text;
}

}  // namespace

std::string launch_structs(std::span<const Report> reports, Literal literal) {
  // By kernel, then GPU and shape. Of two winners for the same, the first in order of text stays, so that the
  // reports' order cannot matter.
  std::map<std::string, std::map<std::string, std::map<std::string, std::string>>> kernels;
  for (const Report& report : reports) {
    for (const WorkloadResult& result : report.workloads) {
      if (!result.best || !result.workload.kernel) continue;
      const std::string shape =
          result.name.substr(0, result.name.rfind("/kernel=")).substr(result.name.find('/') + 1);
      const std::string members = members_of(report, result, literal);
      std::string& kept =
          kernels[harness::plain_name(result.workload.kernel->kernel)][report.device.name][shape];
      if (kept.empty() || members < kept) kept = members;
    }
  }
  std::string text;
  for (const auto& [kernel, gpus] : kernels) {
    for (const auto& [gpu, shapes] : gpus) {
      for (const auto& [shape, members] : shapes) {
        const std::string name = fmt::format("{} {} {} launch", kernel, gpus.size() > 1 ? gpu : "",
                                             shapes.size() > 1 ? shape : "");
        text += fmt::format("struct {} {{\n{}}};\n\n", as_identifier(name), members);
      }
    }
  }
  return text;
}

}  // namespace redtune::tuner
