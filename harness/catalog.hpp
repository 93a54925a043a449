// Built-in operators and variants by name. Plain C++.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "harness/measurer.hpp"
#include "redtune/view.hpp"

namespace redtune::harness {

struct OperatorInfo {
  std::string_view name;
  std::string_view type_name;  // "Sum" for redtune::Sum
  std::string_view summary;
};

const std::vector<OperatorInfo>& operators();

// Throws InputError for an unknown operator.
OperatorTraits traits_of(std::string_view op, Type type);

// Combines `count` states of `length` elements in all, and writes the result.
using HostFinish = void (*)(const void* states, u64 count, u64 length, void* result);
HostFinish host_finish_of(std::string_view op, Type type);

// The shape, strides and axes of a workload with Layout::tensor, unchecked.
View view_of(const Workload& workload);

// The workload's problem. How many segments there are is known only once their offsets are drawn.
// The arrays of a batch are rows with gaps between them. Throws InputError for a tensor with a flaw, or with
// a setting that tensors do not take.
Problem problem_of(const Workload& workload, u64 segments = 0);

// The layout that a variant must serve: for a tensor, that of its problem.
Layout served_layout_of(const Workload& workload);

// Empty if there is no such variant.
std::optional<Config> config_of(const Candidate& candidate);
Candidate candidate_of(const Config& config);

}  // namespace redtune::harness
