// Carries out a probe of a spec's kernel, on a GPU or on the tests' emulator.
#pragma once

#include "harness/user/experiment.hpp"

namespace redtune::harness {

struct CompiledKernel {
  std::string error;
  Signature signature;
  KernelLimits limits;
  bool may_use_atomics = true;
};

class Processor : public Hardware {
 public:
  // Throws InputError if the kernel does not fit the spec.
  virtual const CompiledKernel& kernel(const KernelSpec& spec, const std::string& definitions) = 0;
  // Gives the kernel's __device__ variables their first values again.
  virtual void reload(const KernelSpec& spec, const std::string& definitions) = 0;
  // For Hardware::run to call.
  virtual void launch(const KernelSpec& spec, BoundPass pass) = 0;
};

// A config that is ready to launch, or why it is not.
struct Readied {
  Outcome outcome;
  std::optional<Binding> binding;
  Signature signature;
  bool may_use_atomics = true;
};

Readied ready(Processor& processor, const KernelSpec& spec, const Candidate& config, Extent extent,
              const DeviceLimits& device);

// `timeout_s` is for each launch; 0 scales it with the input.
Observation run_probe(Processor& processor, const Probe& probe, const DeviceLimits& device,
                      AnswerCache& answers, double timeout_s = 0);

}  // namespace redtune::harness
