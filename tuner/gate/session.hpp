// Times a baseline's winners in one fresh process after another.
#pragma once

#include <functional>
#include <memory>

#include "tuner/gate/baseline.hpp"

namespace redtune::tuner::gate {

struct Rig {
  // Each call must start a fresh process.
  std::function<std::unique_ptr<harness::Measurer>(const harness::Settings&)> open;
  harness::Settings settings;

  // A second kernel folder holds the old kernels, and the baseline's times are not used.
  [[nodiscard]] bool is_paired() const { return settings.kernel_dirs.size() > 1; }
};

struct Job {
  size_t index = 0;                        // Of the workload, in the baseline and in the findings.
  std::vector<harness::Subject> subjects;  // The winner, its control, then any others.
  bool audited = false;
  bool done = false;
};

// How long the winner and its control are sampled in each process.
struct Schedule {
  u32 max_processes = 1;
  double first_sampling_us = 0;
  double later_sampling_us = 0;
};

class Session {
 public:
  // Called after each clean run, once the finding has been judged with it. Says whether the job is done.
  using Take = std::function<bool(const Job&, const std::vector<harness::Outcome>&)>;

  // `findings` come from open_findings(baseline). There is a job for each winner that can be launched.
  Session(const Baseline& baseline, const Rig& rig, Findings& findings);

  // If the GPU is absent, lost or another, the findings whose jobs are not done get that as their cause.
  void run(const Schedule& schedule, const Take& take);

  std::vector<Job>& jobs() { return jobs_; }
  [[nodiscard]] const harness::Machine& machine() const { return machine_; }
  [[nodiscard]] const Environment& environment() const { return environment_; }

 private:
  std::vector<Job*> open_jobs();
  std::unique_ptr<harness::Measurer> start_process();
  void sample(harness::Measurer& measurer, Job& job, double sampling_us, const Take& take);

  const Baseline& baseline_;
  const Rig& rig_;
  Findings& findings_;
  std::vector<Job> jobs_;
  harness::Machine machine_;
  Environment environment_;
};

}  // namespace redtune::tuner::gate
