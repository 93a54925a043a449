// The offsets of a segments workload.
#pragma once

#include <vector>

#include "harness/workload.hpp"

namespace redtune::harness {

inline constexpr u64 max_segments = u64{1} << 31;

// From 0 to the workload's element count: lengths come from its law or its file, and the last is cut to fit.
// Throws InputError if they cannot fill it in max_segments.
std::vector<i64> draw_offsets(const Workload& workload, u64 seed);

}  // namespace redtune::harness
