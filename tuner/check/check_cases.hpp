// Which launches and inputs `redtune check` tries.
#pragma once

#include "tuner/check/check.hpp"

namespace redtune::tuner {

// The legal ones, from the smallest input. Throws InputError if there is none.
std::vector<harness::Probe> check_cases(const harness::KernelSpec& spec, const Axes& axes,
                                        const DeviceLimits& device, const CheckOptions& options,
                                        std::vector<std::string>& notes);

// For a probe's spec and config: the usual sizes, moved to meet its constraints, and some random ones.
std::vector<harness::Probe> fresh_cases(const harness::Probe& like, const DeviceLimits& device,
                                        const CheckOptions& options, u64 seed);

bool is_legal(const harness::Probe& probe, const DeviceLimits& device);

// Elements a block, whatever the constraints.
u64 tile_of(const harness::Probe& probe, const DeviceLimits& device);

}  // namespace redtune::tuner
