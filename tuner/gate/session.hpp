// Times a baseline's winners in one fresh process after another.
#pragma once

#include <functional>
#include <memory>
#include <set>

#include "tuner/gate/baseline.hpp"

namespace redtune::tuner::gate {

struct GpuSetup {
  // Each call must start a fresh process.
  std::function<std::unique_ptr<harness::Measurer>(const harness::Settings&)> open;
  harness::Settings settings;
  std::string old_tree;  // As the user named it.
  // For the winner of a user's kernel; see flaw_at_edge_sizes.
  std::function<std::string(const WorkloadResult&, const DeviceLimits&)> check_edge_sizes;

  // A second kernel folder holds the old kernels, and the baseline's times are not used.
  [[nodiscard]] bool is_paired() const { return settings.kernel_dirs.size() > 1; }
};

struct Job {
  // The places of the first subjects. Only a paired job has the last.
  enum Place : size_t { winner, empty, floor, old_winner };

  size_t index = 0;  // Of the workload, in the baseline and in the findings.
  std::vector<harness::Subject> subjects;
  bool audited = false;
  bool has_hung = false;
  bool done = false;
  bool failed_check = false;  // It is wrong at another size, or could not be checked there.
};

// How long the winner and its control are sampled in each process.
struct Schedule {
  u32 max_processes = 1;
  u32 max_disturbed = 1;  // After so many disturbed processes, the session gives up.
  double first_sampling_us = 0;
  double later_sampling_us = 0;
};

class Session {
 public:
  // Called after each clean run, once the finding has been judged with it. Says whether the job is done.
  using Take = std::function<bool(const Job&, const std::vector<harness::Outcome>&)>;

  // `findings` come from open_findings(baseline). There is a job for each winner that can be launched.
  Session(const Baseline& baseline, const GpuSetup& setup, Findings& findings);

  // If the GPU is absent, lost, disturbed or another, the findings whose jobs are not done get that as their
  // cause. Last, each user's kernel that ran is checked on other sizes.
  void run(const Schedule& schedule, const Take& take);

  std::vector<Job>& jobs() { return jobs_; }
  [[nodiscard]] const harness::Machine& machine() const { return machine_; }
  [[nodiscard]] const Environment& environment() const { return environment_; }

 private:
  // One job's samples from one process.
  struct Sampled {
    Job* job = nullptr;
    std::vector<harness::Outcome> outcomes;
    Run run;
    Run floor;
    std::string disturbance;
  };

  std::vector<Job*> open_jobs();
  std::unique_ptr<harness::Measurer> start_process();
  bool run_process(double sampling_us, u32 max_disturbed, const Take& take);  // Whether to go on.
  std::optional<Sampled> sample(harness::Measurer& measurer, Job& job, double sampling_us);
  void accept(const Sampled& sampled, const Take& take);
  void check_edge_sizes(Job& job);

  const Baseline& baseline_;
  const GpuSetup& setup_;
  Findings& findings_;
  std::vector<Job> jobs_;
  harness::Machine machine_;
  Environment environment_;
  u32 disturbed_processes_ = 0;
  std::set<std::pair<std::string, std::string>> passed_check_;  // Specs and configs.
};

}  // namespace redtune::tuner::gate
