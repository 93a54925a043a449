// Carries out a probe, on a GPU or on the tests' emulator.
#pragma once

#include "harness/user/binding.hpp"
#include "harness/user/expectation.hpp"

namespace redtune::harness {

struct CompiledKernel {
  std::string error;
  Signature signature;
  KernelLimits limits;
  bool may_use_atomics = true;
};

// Calls take effect in order.
class Processor {
 public:
  virtual ~Processor() = default;

  // Throws InputError if the kernel does not fit the spec.
  virtual const CompiledKernel& kernel(const KernelSpec& spec, const std::string& definitions) = 0;
  // Gives the kernel's __device__ variables their first values again.
  virtual void reload(const KernelSpec& spec, const std::string& definitions) = 0;

  // Valid until the next call. Null if there is no room.
  virtual char* memory(u64 bytes) = 0;
  virtual void fill(char* to, unsigned char byte, u64 bytes) = 0;
  // Writes the elements, and leaves their padding alone.
  virtual void load(char* input, const Problem& problem, const Pattern& pattern) = 0;
  // Either side may be host memory.
  virtual void copy(void* to, const void* from, u64 bytes) = 0;

  // Fills shared memory, launches and waits. Returns why the launch failed, or nothing. Throws DeviceLost.
  virtual std::string run(const KernelSpec& spec, const BoundPass& pass, unsigned char shared_byte,
                          double timeout_s) = 0;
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
