// Users' kernels on the GPU: as jobs to time, and as probes.
#pragma once

#include "harness/compile/own_units.hpp"
#include "harness/gpu/testbed/testbed.hpp"
#include "harness/user/prober.hpp"
#include "runtime/gpu/modules.hpp"

namespace redtune::harness {

class OwnKernels final : private Processor {
 public:
  OwnKernels(Testbed& testbed, Modules& modules, const Device& device, const Settings& settings,
             cudaStream_t stream)
      : testbed_(testbed), modules_(modules), device_(device), settings_(settings), stream_(stream) {}

  Observation probe(const Probe& probe);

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
  struct TimingCheck {
    Expectation expectation;
    std::vector<long double> accepted;  // The last results that were right. Most launches give the same.
  };
  struct Family {
    KernelSpec spec;
    KernelSource source;
    std::map<std::string, Instance> instances;  // By definitions.
  };

  Instance& instance(const KernelSpec& spec, const std::string& definitions);
  void launch(const KernelSpec& spec, BoundPass pass);
  void check_timed(const Binding& binding, std::span<const long double> results);

  const CompiledKernel& kernel(const KernelSpec& spec, const std::string& definitions) override;
  void reload(const KernelSpec& spec, const std::string& definitions) override;
  char* memory(u64 bytes) override;
  void fill(char* to, unsigned char byte, u64 bytes) override;
  void load(char* input, const Problem& problem, const Pattern& pattern) override;
  void copy(void* to, const void* from, u64 bytes) override;
  std::string run(const KernelSpec& spec, const BoundPass& pass, unsigned char shared_byte,
                  double timeout_s) override;

  Testbed& testbed_;
  Modules& modules_;
  const Device& device_;
  const Settings& settings_;
  cudaStream_t stream_;
  std::deque<Family> families_;
  AnswerCache answers_;
  // By output type, for the testbed's input as it was at that upload.
  std::map<Type, TimingCheck> timing_checks_;
  u64 checked_upload_ = 0;
  DeviceBuffer probe_memory_;
  DeviceBuffer scratch_;
  DeviceBuffer input_copy_;  // For a kernel that may write to its input.
  PinnedBuffer results_;
};

}  // namespace redtune::harness
