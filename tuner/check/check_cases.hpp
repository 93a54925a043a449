// Which launches and inputs `redtune check` tries.
#pragma once

#include "tuner/check/check.hpp"

namespace redtune::tuner {

// The legal ones, from the smallest input. Throws InputError if there is none.
std::vector<harness::Probe> check_cases(const harness::KernelSpec& spec, const Axes& axes,
                                        const DeviceLimits& device, const CheckOptions& options,
                                        std::vector<std::string>& notes);

// With the usual launches.
harness::Probe resized(harness::Probe probe, harness::Extent extent);

bool is_legal(const harness::Probe& probe, const DeviceLimits& device);

// Elements a block, whatever the constraints.
u64 tile_of(harness::Probe probe, const DeviceLimits& device);

}  // namespace redtune::tuner
