#include "tuner/gate/judge.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace redtune::tuner::gate {
namespace {

// Of taking chance for a change, over all workloads.
constexpr double false_alarm_risk = 0.01;
// At each end of the 95% interval.
constexpr double interval_risk = 0.025;

// Empty if every run has enough.
std::string shortage(const std::vector<Run>& runs, std::string_view side) {
  size_t fewest = runs.empty() ? 0 : min_samples;
  for (const Run& run : runs) {
    fewest = std::min(fewest, run.samples_us.size());
    if (!run.control_us.empty()) fewest = std::min(fewest, run.control_us.size());
  }
  if (fewest == min_samples) return "";
  return fmt::format("too few samples: the {} has {}, and {} are needed", side, fewest, min_samples);
}

}  // namespace

Rules gpu_rules(const Tolerance& tolerance, size_t workloads) {
  return {tolerance.threshold, tolerance.min_change_us.value_or(gpu_min_change_us), gpu_noise, workloads};
}

Judgement judge(const Evidence& evidence, const Rules& rules) {
  std::string lack = evidence.paired ? "" : shortage(evidence.before, "baseline");
  if (lack.empty()) lack = shortage(evidence.after, "candidate");
  if (!lack.empty()) return {.cause = lack};

  const Change change = estimate_change(evidence, rules.noise);
  const double allowed_us = std::max(rules.threshold * change.before_us, rules.min_change_us);
  const double margin = margin_us(change, interval_risk);
  const double sure_us = margin_us(change, false_alarm_risk / static_cast<double>(rules.workloads));
  const bool counts = std::abs(change.by_us) > std::max(allowed_us, sure_us);

  Judgement judgement{.settled = change.by_us + margin <= allowed_us, .change = change, .margin_us = margin};
  const std::string amount =
      fmt::format("{:+.3g} ± {:.2g} µs, where {:.3g} µs is allowed", change.by_us, margin, allowed_us);
  if (counts && change.by_us > 0) {
    const double card_us = rules.other_card ? card_spread * change.before_us : 0;
    const bool is_code = change.by_us > allowed_us + card_us;
    judgement.decision = is_code ? Decision::slower : Decision::unjudged;
    judgement.cause = is_code ? amount : "the baseline is from another card, which may explain " + amount;
    // One odd process must not fail a build.
    judgement.settled =
        change.by_us - margin > allowed_us + (is_code ? card_us : 0) && evidence.after.size() > 1;
  } else if (change.by_us <= allowed_us && change.by_us + margin <= 2 * allowed_us) {
    judgement.decision = counts ? Decision::faster : Decision::same;
  } else {
    judgement.cause = "too much noise: the change is " + amount;
  }
  return judgement;
}

int exit_status(const Findings& findings) {
  const auto any = [&](Decision decision) {
    return std::ranges::any_of(
        findings.workloads, [&](const Finding& finding) { return finding.judgement.decision == decision; });
  };
  if (findings.accepted) return 0;
  if (any(Decision::slower) || any(Decision::wrong)) return 1;
  return any(Decision::unjudged) || findings.workloads.empty() ? 3 : 0;
}

}  // namespace redtune::tuner::gate
