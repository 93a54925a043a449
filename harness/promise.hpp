// Checks a workload's segments against its promise of a longest one.
#pragma once

#include <span>

#include "harness/workload.hpp"

namespace redtune::harness {

u64 longest_segment(std::span<const i64> offsets);

// Throws InputError if a segment of this length would break the workload's promise.
void check_promise(const Workload& workload, u64 length);

}  // namespace redtune::harness
