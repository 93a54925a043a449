// What a config comes to in the library call that a workload stands for: reduce, reduce_from_host or
// reduce_batch. Plain C++.
#pragma once

#include "harness/workload.hpp"
#include "redtune/plan/types.hpp"

namespace redtune::harness {

// What the call takes without tuning.
Config default_config_for(const Workload& workload, const Problem& problem, const DeviceLimits& device);

// Of host data, the plan of a full chunk; of a batch, that of its first group of arrays.
Plan plan_for(const Workload& workload, const Config& config, const Problem& problem,
              const DeviceLimits& device, const KernelLimits& kernel = {});

}  // namespace redtune::harness
