#include "tuner/gate/session.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

#include <fmt/format.h>

#include "harness/catalog.hpp"
#include "runtime/errors.hpp"
#include "tuner/gate/floor_shift.hpp"
#include "tuner/gate/subjects.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/report/disturbance.hpp"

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

// Why these outcomes give no run, if they do not. A hang is left to the caller.
std::optional<Judgement> failure_of(const std::vector<Outcome>& outcomes, bool paired) {
  const Outcome& winner = outcomes[Job::winner];
  if (winner.status == Status::hung) return std::nullopt;
  if (is_wrong(winner.status)) return Judgement{.decision = Decision::wrong, .cause = winner.reason};
  if (winner.status != Status::ok) return Judgement{.cause = "the winner no longer runs: " + winner.reason};
  std::vector<std::pair<size_t, const char*>> controls = {{Job::empty, "an empty kernel"},
                                                          {Job::floor, "the floor"}};
  if (paired) controls.emplace_back(Job::old_winner, "the old kernel");
  for (const auto& [place, name] : controls) {
    if (outcomes[place].status == Status::ok) continue;
    return Judgement{.cause = fmt::format("{} cannot be timed: {}", name, outcomes[place].reason)};
  }
  return std::nullopt;
}

}  // namespace

Session::Session(const Baseline& baseline, const GpuSetup& setup, Findings& findings)
    : baseline_(baseline), setup_(setup), findings_(findings), environment_(baseline.report.environment) {
  for (size_t i = 0; i < findings.workloads.size(); ++i) {
    const std::optional<Winner>& best = baseline.report.workloads[i].best;
    if (!best) continue;
    if (harness::config_of(best->config) || is_own(baseline.report.workloads[i].workload, best->config)) {
      jobs_.push_back(
          {i, {{.candidate = best->config}, {.kind = Subject::Kind::empty}, {.kind = Subject::Kind::floor}}});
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
      if (!run_process(process == 0 ? schedule.first_sampling_us : schedule.later_sampling_us,
                       schedule.max_disturbed, take))
        break;
    }
  } catch (const CannotMeasure& error) {
    for (Job* job : open_jobs()) findings_.workloads[job->index].judgement = {.cause = error.what()};
  }
  for (const Job* job : open_jobs()) {
    Finding& finding = findings_.workloads[job->index];
    if (finding.judgement.decision == Decision::slower && finding.evidence.after.size() < 2)
      finding.judgement = {.cause = "a slow-down could not be timed again on a quiet GPU"};
  }
  doubt_slowdowns(findings_);
  for (Job& job : jobs_) check_edge_sizes(job);
}

// A baseline's size is often a multiple of every tile, where a kernel without its tail loop is right, and
// faster. The check comes after the timing, so that its faults and its load cannot touch a sample.
void Session::check_edge_sizes(Job& job) {
  const WorkloadResult& stored = baseline_.report.workloads[job.index];
  Judgement& judgement = findings_.workloads[job.index].judgement;
  if (!stored.workload.kernel || !job.audited || judgement.decision == Decision::wrong) return;
  // A range has one winner at many sizes.
  const std::pair checked(stored.workload.kernel->file, describe(stored.best.value().config));
  if (passed_check_.contains(checked)) return;
  const auto cannot_check = [&](const std::exception& error) {
    if (judgement.decision != Decision::slower)
      judgement = {.cause = fmt::format("the winner cannot be checked on other sizes: {}", error.what())};
  };
  try {
    const std::string flaw = setup_.check_edge_sizes(stored, machine_.device.limits);
    if (flaw.empty()) {
      passed_check_.insert(checked);
      return;
    }
    judgement = {.decision = Decision::wrong, .cause = "the winner fails the check on other sizes"};
    std::istringstream lines(flaw);
    for (std::string line; std::getline(lines, line);) judgement.details.push_back(line);
  } catch (const InputError& error) {
    cannot_check(error);
  } catch (const CannotMeasure& error) {
    cannot_check(error);
  }
  job.failed_check = true;
}

std::vector<Job*> Session::open_jobs() {
  std::vector<Job*> open;
  for (Job& job : jobs_) {
    if (!job.done) open.push_back(&job);
  }
  return open;
}

std::unique_ptr<harness::Measurer> Session::start_process() {
  auto measurer = setup_.open(setup_.settings);
  machine_ = measurer->machine();
  require_comparable(baseline_, machine_.device, setup_.settings.warm_cache);
  if (!setup_.is_paired()) note_card(baseline_, machine_.device, findings_);
  environment_.driver = machine_.driver;
  environment_.toolkit = machine_.toolkit;
  environment_.source_hash = machine_.source_hashes.at(0);
  environment_.seed = setup_.settings.seed;
  for (const Job* job : open_jobs()) {
    measurer->expect(baseline_.report.workloads[job->index].workload, variants_of(job->subjects));
  }
  return measurer;
}

// Another process that shows on one workload may slow another without showing there, above all a small one.
// So the runs of a process count only if all of them are clean.
bool Session::run_process(double sampling_us, u32 max_disturbed, const Take& take) {
  const auto measurer = start_process();
  std::vector<Sampled> batches;
  std::string disturbance;
  for (Job* job : open_jobs()) {
    // Once the times are lost, only a winner that has not been verified is worth running.
    if (!disturbance.empty() && job->audited) continue;
    std::optional<Sampled> sampled = sample(*measurer, *job, disturbance.empty() ? sampling_us : 0);
    if (!sampled) continue;
    if (disturbance.empty() && !sampled->disturbance.empty())
      disturbance = fmt::format("{}: {}", findings_.workloads[job->index].name, sampled->disturbance);
    batches.push_back(std::move(*sampled));
  }
  if (disturbance.empty()) {
    for (const Sampled& sampled : batches) accept(sampled, take);
    return true;
  }
  for (const Sampled& sampled : batches) {
    findings_.workloads[sampled.job->index].discarded.push_back(
        {sampled.disturbance, sampled.run, sampled.floor});
  }
  const bool goes_on = ++disturbed_processes_ < max_disturbed;
  for (const Job* job : open_jobs()) {
    Finding& finding = findings_.workloads[job->index];
    if (!goes_on || finding.evidence.after.empty())
      finding.judgement = {.cause = "the GPU was disturbed on " + disturbance};
  }
  return goes_on;
}

std::optional<Session::Sampled> Session::sample(harness::Measurer& measurer, Job& job, double sampling_us) {
  const WorkloadResult& stored = baseline_.report.workloads[job.index];
  Finding& finding = findings_.workloads[job.index];
  const bool paired = finding.evidence.paired;
  const harness::Batch batch = {job.subjects, rounds_within(sampling_us, stored.best.value()), !job.audited};
  Sampled sampled{&job};
  Problem problem;
  std::optional<Judgement> failure;
  try {
    problem = measurer.prepare(stored.workload, variants_of(job.subjects)).problem;
    sampled.outcomes = measurer.measure(batch);
    failure = failure_of(sampled.outcomes, paired);
  } catch (const InputError& error) {
    failure = {.cause = error.what()};
  }
  if (failure) {
    finding.judgement = *failure;
    job.done = true;
    return std::nullopt;
  }
  const std::vector<Outcome>& outcomes = sampled.outcomes;
  job.audited = job.audited || outcomes[Job::winner].status == Status::ok;
  sampled.run = {outcomes[Job::winner].samples_us,
                 outcomes[paired ? Job::old_winner : Job::empty].samples_us};
  sampled.floor = {outcomes[Job::floor].samples_us, outcomes[Job::empty].samples_us};

  Floors& floors = finding.evidence.floors;
  if (!have_one_floor(stored.problem, problem)) floors.before.clear();
  sampled.disturbance =
      disturbance_in(batch, outcomes, floor_bound(stored.workload, problem, machine_.device));
  const FloorShift shift = floor_shift({floors.before, {sampled.floor}}, paired, findings_.rules);
  if (sampled.disturbance.empty() && shift.is_disturbed_now())
    sampled.disturbance = shift.cause + "; if the GPU itself has become slower, tune again";
  return sampled;
}

void Session::accept(const Sampled& sampled, const Take& take) {
  Job& job = *sampled.job;
  Finding& finding = findings_.workloads[job.index];
  if (const Outcome& winner = sampled.outcomes[Job::winner]; winner.status == Status::hung) {
    // Another process can delay a launch and be gone before the controls are sampled.
    job.done = std::exchange(job.has_hung, true);
    finding.judgement = job.done ? Judgement{.decision = Decision::wrong, .cause = winner.reason}
                                 : Judgement{.cause = "the winner hung once: " + winner.reason};
    return;
  }
  finding.evidence.after.push_back(sampled.run);
  finding.evidence.floors.after.push_back(sampled.floor);
  finding.judgement = finding.obstacle.empty() ? judge(finding.evidence, findings_.rules)
                                               : Judgement{.cause = finding.obstacle};
  job.done = take(job, sampled.outcomes);
}

}  // namespace redtune::tuner::gate
