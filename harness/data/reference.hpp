// What a reduction must give. Plain host code in wider arithmetic, which shares nothing with the kernels.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "harness/data/pattern.hpp"
#include "harness/data/result_format.hpp"
#include "harness/data/strided_view.hpp"
#include "redtune/problem.hpp"

namespace redtune::harness {

struct Expected {
  std::vector<char> results;
  // One for each value; empty where results must be equal. Negated where a sum may overflow on its way.
  std::vector<double> tolerances;
};

// `elements`, which have no padding, take the place of the pattern's values.
Expected reference(std::string_view op, const Problem& problem, std::span<const i64> offsets,
                   const Pattern& pattern, const void* elements = nullptr);

// Of a tensor, on a pattern that is suited_to it. `elements` start at its lowest address.
Expected reference(std::string_view op, const StridedView& view, const Pattern& pattern,
                   const void* elements = nullptr);

}  // namespace redtune::harness
