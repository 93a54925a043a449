// The offsets of a segments workload.
#pragma once

#include <vector>

#include "harness/workload.hpp"

namespace redtune::harness {

inline constexpr u64 max_segments = u64{1} << 31;

// With an input file, the offsets file's own, as `redtune reduce` takes them. Otherwise the lengths of the
// law or the file repeat from 0 to the element count, and the last is cut to fit. Throws InputError if they
// cannot fill it in max_segments, or break the workload's promise.
std::vector<i64> draw_offsets(const Workload& workload, u64 seed);

}  // namespace redtune::harness
