// A case's configs as jobs to time.
#pragma once

#include "harness/cases/prober.hpp"
#include "harness/gpu/subjects/timed_results.hpp"
#include "harness/gpu/timing/timer_kernels.hpp"

namespace redtune::harness {

class CaseJobs {
 public:
  CaseJobs(Testbed& testbed, Hardware& hardware, CaseProber& prober, TimedResults& results,
           cudaStream_t stream);

  // Sets the testbed up, with the case's own inputs unless it is a plain reduction. Throws InputError.
  void set_up(const Workload& workload, u64 seed);

  // For the testbed's workload. `spec` is its case, or the old tree's.
  Job job_for(const KernelSpec& spec, const Candidate& config);

 private:
  // An output's expected values and tolerances, as the inspection reads them.
  struct OnDevice {
    DeviceBuffer expected;
    DeviceBuffer tolerances;
  };

  [[nodiscard]] char* inputs() const;
  void load_inputs(const BoundCase& bound);
  void reset(const BoundCase& bound);
  void launch(const BoundCase& bound);
  bool blocks(const BoundCase& bound, double timeout_s);
  void check_reduction(const BoundCase& bound);
  void check_outputs(const BoundCase& bound);

  Testbed& testbed_;
  Hardware& hardware_;
  CaseProber& prober_;
  TimedResults& results_;
  cudaStream_t stream_;
  std::string loaded_layout_;  // Of the inputs and outputs that the reference is for.
  std::shared_ptr<const HostReference> reference_;
  std::vector<OnDevice> expected_;
  std::map<std::string, bool> blocking_;  // By build and config, for those that have run.
  DeviceBuffer scratch_;
  DeviceBuffer spare_;  // The inspection's claim, and the scratch that it looks for and a case has none of.
  PinnedBuffer findings_{sizeof(Findings)};
  PinnedBuffer wait_flags_{sizeof(WaitFlags)};
  u32 inspections_ = 0;
};

}  // namespace redtune::harness
