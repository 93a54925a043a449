// What a workload and a candidate stand for in the library. Plain C++.
#pragma once

#include <optional>

#include "harness/measurer.hpp"
#include "redtune/view.hpp"
#include "runtime/operators.hpp"
#include "runtime/reduction.hpp"

namespace redtune::harness {

// The shape, strides and axes of a workload with Layout::tensor, unchecked.
View view_of(const Workload& workload);

// The workload's problem. How many segments there are is known only once their offsets are drawn.
// The arrays of a batch are rows with gaps between them. Throws InputError for a tensor with a flaw, or with
// a setting that tensors do not take.
Problem problem_of(const Workload& workload, u64 segments = 0);

// What the runtime needs to know of a workload whose problem is `problem`.
Reduction reduction_of(const Workload& workload, const Problem& problem);

// The layout that a variant must serve: for a tensor, that of its problem.
Layout served_layout_of(const Workload& workload);

// Empty if there is no such variant.
std::optional<Config> config_of(const Candidate& candidate);
Candidate candidate_of(const Config& config);

}  // namespace redtune::harness
