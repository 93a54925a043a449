#include "tuner/gate/live.hpp"

#include <fmt/format.h>

namespace redtune::tuner::gate {

Findings measure_and_compare(const Baseline& baseline, const GpuSetup& setup, const Tolerance& tolerance) {
  const bool paired = setup.is_paired();
  Findings findings = open_findings(baseline, tolerance);
  findings.title = fmt::format("{} against {}", baseline.report.device.name,
                               paired ? "the code in " + setup.old_tree : baseline.file);
  Session session(baseline, setup, findings);
  if (paired) {
    for (Job& job : session.jobs()) {
      Evidence& evidence = findings.workloads[job.index].evidence;
      evidence.paired = true;
      evidence.before.clear();
      job.subjects.push_back({.candidate = job.subjects[Job::winner].candidate, .tree = 1});
    }
  }
  session.run(gate_schedule, [&](const Job& job, const auto& /*outcomes*/) {
    return findings.workloads[job.index].judgement.settled;
  });

  const std::vector<std::string>& hashes = session.machine().source_hashes;
  if (hashes.size() > 1 && hashes[0] == hashes[1]) {
    findings.notes.emplace_back("The built-in kernels are identical on both sides.");
  }
  if (!paired) note_differences(baseline.report.environment, session.environment(), findings);
  return findings;
}

}  // namespace redtune::tuner::gate
