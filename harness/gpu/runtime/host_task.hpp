// The library's pipeline for host data, on kernels that NVRTC compiles.
#pragma once

#include "harness/gpu/runtime/modules.hpp"
#include "redtune/host/pipeline.hpp"

namespace redtune::harness {

// Lacks its buffers. Nothing else may use `modules` while it runs.
detail::HostTask make_host_task(Modules& modules, u32 tree, const Workload& workload, const Problem& problem,
                                const DeviceLimits& device);

}  // namespace redtune::harness
