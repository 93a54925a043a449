// The last step: the reported times, and the workload's part of the report.
#pragma once

#include <optional>

#include "tuner/search/other_calls.hpp"

namespace redtune::tuner {

// Times `ties.front()`, which has passed its audit, on samples that took no part in choosing it and in the
// same rounds as the floor, the default and the peers. Returns nothing if it fails now. With no ties, the
// result has no winner. Afterwards the measurer may have another workload.
std::optional<WorkloadResult> confirm(const Bench& bench, Space& space, const Pool& ties);

// The whole search on one workload.
WorkloadResult tune_workload(const Bench& bench, const harness::Workload& workload, const Axes& axes);

}  // namespace redtune::tuner
