#include "tuner/gate/update.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "runtime/errors.hpp"
#include "tuner/gate/subjects.hpp"
#include "tuner/report/disturbance.hpp"
#include "tuner/report/metrics.hpp"

namespace redtune::tuner::gate {
namespace {

using harness::Outcome;
using harness::Subject;

// The spare processes stand in for disturbed ones.
constexpr u32 spare_processes = 3;
constexpr Schedule update_schedule = {.max_processes = baseline_processes + spare_processes,
                                      .max_disturbed = spare_processes,
                                      .first_sampling_us = 12e3,
                                      .later_sampling_us = 12e3};

Timing& timing_for(const Subject& subject, WorkloadResult& result) {
  switch (subject.kind) {
    case Subject::Kind::floor: return result.floor;
    case Subject::Kind::empty: return result.empty_kernel;
    case Subject::Kind::peer: return result.peers.at(subject.candidate.variant);
    case Subject::Kind::candidate: break;
  }
  return subject.is_default ? result.library_default.value() : result.best.value().timing;
}

// The first process's samples replace the old ones.
void add_process(WorkloadResult& result, const Job& job, const std::vector<Outcome>& outcomes,
                 u32 processes) {
  result.processes = processes;
  for (size_t i = 0; i < job.subjects.size(); ++i) {
    const Outcome& outcome = outcomes.at(i);
    if (outcome.status != harness::Status::ok) {
      throw CannotMeasure(fmt::format("the floor, the default or a peer of {} cannot be timed: {}",
                                      result.name, outcome.reason));
    }
    Timing& timing = timing_for(job.subjects[i], result);
    if (processes == 1) timing.samples_us.clear();
    timing.samples_us.append_range(outcome.samples_us);
    timing = timing_of(timing.samples_us);
  }
}

// The times are clean now, but the search that chose the winner was not repeated.
void clear_disturbed_warning(WorkloadResult& result) {
  const auto is_mark = [](const std::string& warning) { return warning.starts_with(disturbed_warning); };
  if (std::erase_if(result.warnings, is_mark) > 0)
    result.warnings.emplace_back("the winner was chosen while the GPU was shared or throttled");
}

}  // namespace

Update update_baseline(const Baseline& baseline, const GpuSetup& setup, const Tolerance& tolerance,
                       const std::string& command) {
  Findings findings = open_findings(baseline, tolerance);
  findings.title = fmt::format("{} against the old {}", baseline.report.device.name, baseline.file);
  Report report = baseline.report;
  Session session(baseline, setup, findings);
  for (Job& job : session.jobs()) {
    for (const auto& [name, subject] : comparisons_of(report.workloads[job.index], report.device.limits)) {
      if (subject.kind != Subject::Kind::floor) job.subjects.push_back(subject);
    }
  }

  size_t complete = 0;
  session.run(update_schedule, [&](const Job& job, const std::vector<Outcome>& outcomes) {
    const auto processes = static_cast<u32>(findings.workloads[job.index].evidence.after.size());
    add_process(report.workloads[job.index], job, outcomes, processes);
    // Five processes together show a smaller shift of the floor than each does.
    if (processes == baseline_processes && !findings.workloads[job.index].judgement.disturbed) ++complete;
    return processes == baseline_processes;
  });
  for (const Job& job : session.jobs()) {
    Judgement& judgement = findings.workloads[job.index].judgement;
    if (!job.done && judgement.change) judgement = {.cause = "too few processes gave a time"};
  }
  note_differences(baseline.report.environment, session.environment(), findings);
  findings.accepted = complete != 0 && complete == report.workloads.size() &&
                      std::ranges::none_of(session.jobs(), &Job::failed_check);
  if (!findings.accepted) {
    findings.notes.push_back(baseline.file + " is not updated.");
    return {findings, std::nullopt};
  }

  for (Finding& finding : findings.workloads) {
    if (!finding.obstacle.empty()) finding.judgement.cause = "the old times were disturbed, and are replaced";
  }
  for (WorkloadResult& result : report.workloads) {
    clear_disturbed_warning(result);
    result.current.reset();  // Its time is of the old code.
  }
  report.device = session.machine().device;
  report.environment = session.environment();
  report.environment.update_command = command;
  return {findings, report};
}

}  // namespace redtune::tuner::gate
