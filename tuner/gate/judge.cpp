#include "tuner/gate/judge.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tuner/gate/floor_shift.hpp"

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
  const FloorShift floor = floor_shift(evidence.floors, evidence.paired, rules);
  if (floor.is_disturbed_now()) return {.cause = "the GPU was disturbed: " + floor.cause, .disturbed = true};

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
    const double floor_us = evidence.paired ? 0 : floor.share * change.before_us;
    const double gpu_us = std::max(card_us, floor_us);
    const bool is_code = change.by_us > allowed_us + gpu_us;
    const std::string excuse = floor_us > card_us
                                   ? fmt::format("the floor is {:.1f}% slower too", 100 * floor.share)
                                   : "the baseline is from another card";
    judgement.decision = is_code ? Decision::slower : Decision::unjudged;
    judgement.cause = is_code ? amount : excuse + ", which may explain " + amount;
    // One odd process must not fail a build.
    judgement.settled =
        change.by_us - margin > allowed_us + (is_code ? gpu_us : std::max(floor_us - card_us, 0.0)) &&
        evidence.after.size() > 1;
  } else if (!floor.cause.empty()) {
    // Times that were too long would hide a regression.
    judgement.cause = fmt::format("the baseline was disturbed: {}; {}", floor.cause, repair_advice);
    judgement.settled = evidence.after.size() > 1;
  } else if (change.by_us <= allowed_us && change.by_us + margin <= 2 * allowed_us) {
    judgement.decision = counts ? Decision::faster : Decision::same;
  } else {
    judgement.cause = "too much noise: the change is " + amount;
  }
  return judgement;
}

void doubt_slowdowns(Findings& findings) {
  const auto disturbed = std::ranges::find_if(
      findings.workloads, [](const Finding& finding) { return finding.judgement.disturbed; });
  if (disturbed == findings.workloads.end()) return;
  for (Finding& finding : findings.workloads) {
    Judgement& judgement = finding.judgement;
    if (judgement.decision != Decision::slower) continue;
    judgement.decision = Decision::unjudged;
    judgement.cause =
        fmt::format("the GPU was disturbed on {}, which may explain {}", disturbed->name, judgement.cause);
  }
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
