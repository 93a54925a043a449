#include "tuner/gate/session.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "harness/catalog.hpp"
#include "harness/errors.hpp"
#include "tuner/gate/subjects.hpp"

namespace redtune::tuner::gate {
namespace {

using harness::Outcome;
using harness::Status;
using harness::Subject;

// From the stored time, so that every process of a baseline takes as many.
u32 rounds_within(double sampling_us, const Winner& winner) {
  constexpr double sample_overhead_us = 70;
  constexpr double min_rounds = 25;
  return static_cast<u32>(
      std::max(sampling_us / 2 / (winner.timing.time_us + sample_overhead_us), min_rounds));
}

// Why these outcomes give no run, if they do not.
std::optional<Judgement> failure_of(const Finding& finding, const std::vector<Outcome>& outcomes) {
  const Status status = outcomes[0].status;
  if (is_wrong(status)) {
    return Judgement{.decision = Decision::wrong, .cause = outcomes[0].reason};
  }
  if (status != Status::ok) return Judgement{.cause = "the winner no longer runs: " + outcomes[0].reason};
  if (outcomes[1].status != Status::ok) {
    const char* control = finding.evidence.paired ? "the old kernel" : "an empty kernel";
    return Judgement{.cause = fmt::format("{} cannot be timed: {}", control, outcomes[1].reason)};
  }
  for (const Outcome& outcome : outcomes) {
    if (outcome.disturbance.empty()) continue;
    // Earlier, clean runs keep their verdict.
    Judgement kept = finding.judgement;
    if (finding.evidence.after.empty()) kept.cause = "the GPU was disturbed: " + outcome.disturbance;
    kept.settled = false;
    return kept;
  }
  return std::nullopt;
}

}  // namespace

Session::Session(const Baseline& baseline, const Rig& rig, Findings& findings)
    : baseline_(baseline), rig_(rig), findings_(findings), environment_(baseline.report.environment) {
  for (size_t i = 0; i < findings.workloads.size(); ++i) {
    const std::optional<Winner>& best = baseline.report.workloads[i].best;
    if (!best) continue;
    if (harness::config_of(best->config) || is_own(baseline.report.workloads[i].workload, best->config)) {
      jobs_.push_back({i, {{.candidate = best->config}, {.kind = Subject::Kind::empty}}});
    } else {
      findings.workloads[i].judgement = {.cause = "the winner's variant no longer exists: " +
                                                  best->config.variant};
    }
  }
}

void Session::run(const Schedule& schedule, const Take& take) {
  try {
    require_measured(baseline_);
    for (u32 process = 0; process < schedule.max_processes && !open_jobs().empty(); ++process) {
      const auto measurer = start_process();
      const double sampling_us = process == 0 ? schedule.first_sampling_us : schedule.later_sampling_us;
      for (Job* job : open_jobs()) sample(*measurer, *job, sampling_us, take);
    }
  } catch (const harness::CannotMeasure& error) {
    for (Job* job : open_jobs()) findings_.workloads[job->index].judgement = {.cause = error.what()};
  }
}

std::vector<Job*> Session::open_jobs() {
  std::vector<Job*> open;
  for (Job& job : jobs_) {
    if (!job.done) open.push_back(&job);
  }
  return open;
}

std::unique_ptr<harness::Measurer> Session::start_process() {
  auto measurer = rig_.open(rig_.settings);
  machine_ = measurer->machine();
  require_comparable(baseline_, machine_.device, rig_.settings.warm_cache);
  if (!rig_.is_paired()) note_card(baseline_, machine_.device, findings_);
  environment_.driver = machine_.driver;
  environment_.toolkit = machine_.toolkit;
  environment_.source_hash = machine_.source_hashes.at(0);
  environment_.seed = rig_.settings.seed;
  for (const Job* job : open_jobs()) {
    measurer->expect(baseline_.report.workloads[job->index].workload, variants_of(job->subjects));
  }
  return measurer;
}

void Session::sample(harness::Measurer& measurer, Job& job, double sampling_us, const Take& take) {
  const WorkloadResult& stored = baseline_.report.workloads[job.index];
  Finding& finding = findings_.workloads[job.index];
  std::vector<Outcome> outcomes;
  std::optional<Judgement> failure;
  try {
    measurer.prepare(stored.workload, variants_of(job.subjects));
    const bool audit = !std::exchange(job.audited, true);
    outcomes = measurer.measure({job.subjects, rounds_within(sampling_us, stored.best.value()), audit});
    failure = failure_of(finding, outcomes);
  } catch (const harness::InputError& error) {
    failure = {.cause = error.what()};
  }
  if (failure) {
    finding.judgement = *failure;
    job.done = failure->settled;
    return;
  }
  finding.evidence.after.push_back({outcomes[0].samples_us, outcomes[1].samples_us});
  finding.judgement = judge(finding.evidence, findings_.rules);
  job.done = take(job, outcomes);
}

}  // namespace redtune::tuner::gate
