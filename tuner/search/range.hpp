// Tunes a range of sizes into a few configs.
#pragma once

#include <functional>
#include <vector>

#include "tuner/input/request.hpp"
#include "tuner/search/bench.hpp"

namespace redtune::tuner {

// Tunes within the bench's budget. A further call looks at configs that the budget left unseen, and gives no
// results if it has too little time for that.
using Search = std::function<std::vector<WorkloadResult>(const Bench&)>;

// Its results are in order of size. Each one's winner is the table's config for that size, and its coverage
// is all the sizes for which the table uses that config.
Search range_search(const harness::Workload& workload, const SizeRange& range, const Axes& axes);

}  // namespace redtune::tuner
