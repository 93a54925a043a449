// What a config comes to in the library call that a reduction stands for: reduce, reduce_from_host or
// reduce_batch. No CUDA calls.
#pragma once

#include "redtune/plan/types.hpp"
#include "runtime/reduction.hpp"

namespace redtune {

// What the call takes without tuning.
Config default_config(const Reduction& reduction, const DeviceLimits& device);

// Of host data, the plan of a full chunk. Of a batch, that of its first group of arrays, with scratch enough
// for any group.
Plan make_plan(const Config& config, const Reduction& reduction, const DeviceLimits& device,
               const KernelLimits& kernel = {});

}  // namespace redtune
