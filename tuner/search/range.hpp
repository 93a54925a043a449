// Tunes a range of sizes into a few configs.
#pragma once

#include <vector>

#include "tuner/input/request.hpp"
#include "tuner/search/bench.hpp"

namespace redtune::tuner {

// In order of size. Each result's winner is the table's config for that size, and its coverage is all the
// sizes for which the table uses that config.
std::vector<WorkloadResult> tune_range(const Bench& bench, const harness::Workload& workload,
                                       const SizeRange& range, const Axes& axes);

}  // namespace redtune::tuner
