// The built-in operators by name. Each function throws InputError for an unknown one.
#pragma once

#include <string_view>
#include <vector>

#include "redtune/problem.hpp"

namespace redtune {
namespace detail {
struct HostOperator;
}

struct OperatorInfo {
  std::string_view name;
  std::string_view type_name;  // "Sum" for redtune::Sum
  std::string_view summary;
};

const std::vector<OperatorInfo>& built_in_operators();

OperatorTraits traits_of(std::string_view op, Type type);

// Combines `count` states of `length` elements in all, and writes the result.
using HostFinish = void (*)(const void* states, u64 count, u64 length, void* result);
HostFinish host_finish_of(std::string_view op, Type type);

// As the pipeline for host data takes it.
detail::HostOperator host_operator_of(std::string_view op, Type type);

}  // namespace redtune
