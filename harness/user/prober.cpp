#include "harness/user/prober.hpp"

#include <fmt/format.h>

#include "harness/data/pattern.hpp"

namespace redtune::harness {
namespace {

class SpecExperiment final : public ReductionExperiment {
 public:
  SpecExperiment(Processor& processor, const Probe& probe, const Readied& readied, AnswerCache& answers)
      : ReductionExperiment(
            processor, probe,
            {extent_of(problem_of(probe.spec, probe.extent)) * bytes_of(probe.spec.type),
             readied.binding->scratch_bytes(), readied.binding->zones()},
            readied.binding->result_zone(), answers,
            input_of(probe.spec, readied.signature).read_only ? Input::read_only : Input::restored),
        processor_(processor),
        binding_(*readied.binding) {
    observation_.output_by_value = !output_of(probe.spec, readied.signature).pointer;
    observation_.may_use_atomics = readied.may_use_atomics;
  }

 private:
  std::vector<Hardware::Enqueue> start() override {
    std::vector<Hardware::Enqueue> steps;
    for (const BoundPass& pass : binding_.passes(input_, scratch_)) {
      processor_.reload(probe_.spec, pass.definitions);
      steps.emplace_back([this, pass](void* /*stream*/) { processor_.launch(probe_.spec, pass); });
    }
    return steps;
  }

  [[nodiscard]] std::vector<long double> results_from(const char* zone) const override {
    return binding_.results_from(zone);
  }

  Processor& processor_;
  const Binding& binding_;
};

}  // namespace

Readied ready(Processor& processor, const KernelSpec& spec, const Candidate& config, Extent extent,
              const DeviceLimits& device) {
  KernelPlan plan = plan_kernel(spec, config, extent, device);
  if (!plan.refusal.empty()) return {{Status::refused, plan.refusal}};
  Readied readied;
  for (const Pass& pass : plan.passes) {
    const CompiledKernel& kernel = processor.kernel(spec, pass.definitions);
    if (!kernel.error.empty()) return {{Status::compile_failed, kernel.error}};
    if (volume(config.block) > kernel.limits.max_block_threads) {
      return {{Status::refused, fmt::format("as compiled, it allows {} threads a block, not {}",
                                            kernel.limits.max_block_threads, volume(config.block))}};
    }
    if (pass.launch.shared_bytes + kernel.limits.static_shared_bytes > device.max_block_shared_bytes) {
      return {{Status::refused, fmt::format("has {} static and {} dynamic shared bytes; this GPU allows {}",
                                            kernel.limits.static_shared_bytes, pass.launch.shared_bytes,
                                            device.max_block_shared_bytes)}};
    }
    readied.signature = kernel.signature;
    readied.may_use_atomics = kernel.may_use_atomics;
  }
  const std::string& refusal = readied.binding.emplace(spec, std::move(plan), readied.signature).refusal();
  if (!refusal.empty()) return {{Status::refused, refusal}};
  return readied;
}

Observation run_probe(Processor& processor, const Probe& probe, const DeviceLimits& device,
                      AnswerCache& answers, double timeout_s) {
  const Readied readied = ready(processor, probe.spec, probe.config, probe.extent, device);
  if (!readied.binding) return {readied.outcome.status, readied.outcome.reason};
  return SpecExperiment(processor, probe, readied, answers).run(timeout_s);
}

}  // namespace redtune::harness
