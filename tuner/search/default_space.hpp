// Where `tune` looks when an axis is not given, and the bound by which it drops configs unmeasured.
#pragma once

#include <string>
#include <vector>

#include "harness/measurer.hpp"
#include "redtune/plan/types.hpp"
#include "tuner/input/axes.hpp"

namespace redtune::tuner {

// Fills in the axes whose defaults differ for host data, for batches and for very uneven segments.
Axes with_call_defaults(Axes axes, const harness::Workload& workload, const Problem& problem,
                        const DeviceLimits& device);

// The variants that serve the problem's layout on this GPU, in the table's order.
std::vector<Variant> default_variants(const Problem& problem, const DeviceLimits& device);

// Each axis may depend on those before it. The values need not all be legal.
std::vector<Dim3> default_blocks(Variant variant, const Problem& problem, const DeviceLimits& device);
std::vector<Grid> default_grids(Variant variant, Dim3 block, const Problem& problem,
                                const DeviceLimits& device);
std::vector<u32> default_shared_bytes(Variant variant, Dim3 block, const Problem& problem);
std::vector<u32> default_streams(const Config& config);

// A time that no run of the plan can beat, and the argument for it.
struct LowerBound {
  double time_us = 0;
  std::string reason;
};

LowerBound lower_bound(const Plan& plan, const Problem& problem, const Device& device, bool warm_cache);

}  // namespace redtune::tuner
