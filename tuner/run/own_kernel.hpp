// Tunes a user's kernel, and the built-in variants on the same input.
#pragma once

#include "tuner/run/run.hpp"
#include "tuner/search/range.hpp"

namespace redtune::tuner {

// The blocks and grids that are given replace the spec's.
Axes kernel_axes(const Axes& from_spec, const Axes& given);

// The kernel's result; then that of the built-in variants, unless another of the job's requests gives it.
std::vector<WorkloadResult> tune_beside_built_ins(const Bench& bench, const Job& job, const Request& request,
                                                  const Axes& built_in_axes);

// The same for the request's range of sizes.
Search range_beside_built_ins(const Job& job, const Request& request, const Axes& built_in_axes);

}  // namespace redtune::tuner
