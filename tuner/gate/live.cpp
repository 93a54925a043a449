#include "tuner/gate/live.hpp"

#include <fmt/core.h>

namespace redtune::tuner::gate {

Findings measure_and_compare(const Baseline& baseline, const Rig& rig, const Tolerance& tolerance) {
  const bool paired = rig.is_paired();
  Findings findings = open_findings(baseline, tolerance);
  findings.title = fmt::format("{} against {}", baseline.report.device.name,
                               paired ? "the kernels in " + rig.settings.kernel_dirs[1] : baseline.file);
  Session session(baseline, rig, findings);
  if (paired) {
    for (Job& job : session.jobs()) {
      findings.workloads[job.index].evidence = {.paired = true};
      job.subjects[1] = {.candidate = job.subjects[0].candidate, .tree = 1};
    }
  }
  session.run(gate_schedule, [&](const Job& job, const auto& /*outcomes*/) {
    return findings.workloads[job.index].judgement.settled;
  });

  const std::vector<std::string>& hashes = session.machine().source_hashes;
  if (hashes.size() > 1 && hashes[0] == hashes[1]) {
    findings.notes.emplace_back("The two kernel trees are identical.");
  }
  if (!paired) note_differences(baseline.report.environment, session.environment(), findings);
  return findings;
}

}  // namespace redtune::tuner::gate
