// Users' kernels on the GPU: as jobs to time, and as probes.
#pragma once

#include "harness/compile/own_units.hpp"
#include "harness/gpu/subjects/case_jobs.hpp"
#include "harness/user/prober.hpp"
#include "runtime/gpu/modules.hpp"

namespace redtune::harness {

class OwnKernels final : private Processor {
 public:
  // A case needs `stream` to be the legacy default one, so that its launches are in order on whichever it
  // uses.
  OwnKernels(Testbed& testbed, Modules& modules, const Device& device, const Settings& settings,
             cudaStream_t stream);

  Observation probe(const Probe& probe);

  // In place of Testbed::set_up.
  void set_up_case(const Workload& workload);

  // These are for the testbed's workload.
  [[nodiscard]] bool owns(const Subject& subject) const;
  Job job_for(const Subject& subject);
  void audit(const Candidate& config, Job& job);

 private:
  struct Instance {
    CompiledKernel compiled;
    std::shared_future<Binary> binary;
    Module module;
  };
  struct Family {
    KernelSpec spec;
    KernelSource source;
    std::map<std::string, Instance> instances;  // By definitions.
  };

  Instance& instance(const KernelSpec& spec, const std::string& definitions);
  void await(double timeout_s);

  const CompiledKernel& kernel(const KernelSpec& spec, const std::string& definitions) override;
  void reload(const KernelSpec& spec, const std::string& definitions) override;
  char* memory(u64 bytes) override;
  void fill(char* to, unsigned char byte, u64 bytes) override;
  void load(char* input, const Problem& problem, const Pattern& pattern) override;
  void copy(void* to, const void* from, u64 bytes) override;
  void launch(const KernelSpec& spec, BoundPass pass) override;
  void run(const Enqueue& enqueue, unsigned char shared_byte, double timeout_s) override;

  Testbed& testbed_;
  Modules& modules_;
  const Device& device_;
  const Settings& settings_;
  cudaStream_t stream_;
  std::deque<Family> families_;
  AnswerCache answers_;
  TimedResults timed_results_;
  CaseProber case_prober_;
  std::optional<CaseJobs> case_jobs_;
  DeviceBuffer probe_memory_;
  DeviceBuffer scratch_;
  DeviceBuffer input_copy_;  // For a kernel that may write to its input.
  PinnedBuffer results_;
};

}  // namespace redtune::harness
