// What `redtune check` prints.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/data/pattern.hpp"
#include "harness/user/kernel_plan.hpp"
#include "tuner/base/text.hpp"
#include "tuner/check/check.hpp"
#include "tuner/report/describe.hpp"

namespace redtune::tuner {
namespace {

std::string input_text(const harness::Probe& probe) {
  const harness::Extent extent = probe.extent;
  if (!probe.input_file.empty()) return printable(probe.input_file);
  if (extent.rows == 1 && probe.spec.layout == Layout::whole) return fmt::format("n = {}", extent.columns);
  return fmt::format("{} rows of {}, pitch {}", extent.rows, extent.columns, extent.pitch);
}

std::string launch_text(const harness::Probe& probe, const DeviceLimits& device) {
  if (probe.spec.as_case) return probe.config.parameters.empty() ? "as it is" : probe.config.parameters;
  const harness::Pass pass =
      harness::plan_kernel(probe.spec, probe.config, probe.extent, device).passes.at(0);
  return fmt::format("<<<{}, {}, {}>>>{}{}", describe(pass.launch.grid), describe(pass.launch.block),
                     pass.launch.shared_bytes, pass.definitions.empty() ? "" : " with ", pass.definitions);
}

std::string labelled(std::string_view label, std::string_view value) {
  return fmt::format("  {:<16}{}\n", label, value);
}

std::string behaviour_text(const harness::KernelSpec& spec, const Behaviour& behaviour) {
  if (!harness::is_real(behaviour.output_type)) return {};
  std::string text;
  const auto line = [&](std::string_view label, Score score, const char* always, const char* otherwise) {
    if (score.tried == 0) return;
    text += labelled(label, score.held == score.tried ? always
                                                      : fmt::format("{}, in {} of {} launches", otherwise,
                                                                    score.tried - score.held, score.tried));
  };
  text += labelled(
      "error", behaviour.error == 0
                   ? "none"
                   : fmt::format("up to {:.3g} roundoffs of {}, on {} elements", behaviour.error,
                                 spec.is_reduction() ? name_of(behaviour.output_type) : "its output's type",
                                 behaviour.error_length));
  line("NaN", behaviour.nan, "gives NaN", "gives a number");
  line("infinities", behaviour.infinity, "as IEEE 754 has them", "gives another value");
  line("bits", behaviour.repeats, "the same in every run", "changed from the run before");
  return text;
}

std::string failure_text(const harness::KernelSpec& spec, const CheckResult& result,
                         const DeviceLimits& device) {
  const Failure& failure = result.failure.value();
  const bool conditional = !failure.constraints.empty();
  std::string text = conditional ? fmt::format("{} is right only when {}.\n", spec.kernel,
                                               fmt::join(failure.constraints, " and "))
                                 : spec.kernel + " is wrong.\n";
  const auto line = [&](std::string_view label, const std::string& value) { text += labelled(label, value); };
  line("seen", failure.diagnosis.seen);
  line("smallest input", input_text(failure.probe));
  line("launch", launch_text(failure.probe, device));
  line("result", failure.flaw);
  line("likely cause", failure.diagnosis.likely);
  if (!failure.failing_blocks.empty() && !failure.passing_blocks.empty()) {
    line("blocks", fmt::format("wrong with {}; right with {}", fmt::join(failure.failing_blocks, ", "),
                               fmt::join(failure.passing_blocks, ", ")));
  }
  if (result.failed_cases > 0)
    line("cases", fmt::format("{} of {} failed", result.failed_cases, result.cases));
  if (conditional && spec.as_case) {
    text += "If that is meant, say so in the case with c.require.\n";
  } else if (conditional) {
    text += fmt::format("If that is meant, add to the spec's \"constraints\": \"{}\"\n",
                        fmt::join(failure.constraints, "\", \""));
  }
  return text;
}

}  // namespace

std::string render_check(const harness::KernelSpec& spec, const CheckResult& result,
                         const DeviceLimits& device) {
  std::string text =
      result.failure
          ? failure_text(spec, result, device)
          : fmt::format("{} is right on all {} cases: {} config{}, up to {} elements.\n", spec.kernel,
                        result.cases, result.configs, result.configs == 1 ? "" : "s", result.largest_input);
  if (!result.failure) text += behaviour_text(spec, result.behaviour);
  if (!spec.constraints.empty())
    text += fmt::format("Taken as given: {}.\n", fmt::join(spec.constraints, "; "));
  for (const std::string& note : result.notes) text += note + '\n';
  return text;
}

}  // namespace redtune::tuner
