// The one path from a config to its launches, with types erased. The library's calls, the pipeline for host
// data and the runtime all plan and enqueue through this.
#pragma once

#include <cstring>

#include "redtune/defaults.hpp"
#include "redtune/launch.hpp"

namespace redtune::detail {

// A config with its loaded kernels, planned for one problem.
struct Planned {
  Config config;
  Kernels kernels;
  Buffers buffers;  // Those that the plan's launches point into.
  Plan plan;        // May be a refusal.
};

inline Planned plan_config(const Config& config, const Kernels& kernels, const Problem& problem,
                           const DeviceLimits& device, const Buffers& buffers) {
  const VariantInfo& variant = info(config.variant);
  return {config, kernels, buffers,
          kernels.architecture < variant.min_architecture
              ? refuse(variant.name + (" needs a program compiled for sm_" + text(variant.min_architecture)))
              : make_plan(config, problem, device, kernels.limits, buffers)};
}

// Scratch is reserved only once a plan has said how much, so launches that use any are planned again here.
inline cudaError_t enqueue_planned(const Planned& planned, const Problem& problem, const DeviceLimits& device,
                                   const Buffers& buffers, const void* op, SideStreams& side,
                                   cudaStream_t stream) {
  if (std::memcmp(&buffers, &planned.buffers, sizeof buffers) == 0)
    return enqueue(planned.plan, planned.kernels, op, side, stream);
  return enqueue(make_plan(planned.config, problem, device, planned.kernels.limits, buffers), planned.kernels,
                 op, side, stream);
}

}  // namespace redtune::detail
