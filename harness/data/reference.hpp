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

// One output, unrounded. A long double holds every double, i64 and u64.
struct Answer {
  long double value = 0;
  long double second = 0;
  i64 index = 0;
  double tolerance = 0;
  double second_tolerance = 0;
  long double scale = 0;  // The sum of the magnitudes of what is added: the elements, or their squares.
};

// `elements`, which have no padding, take the place of the pattern's values.
Expected reference(std::string_view op, const Problem& problem, std::span<const i64> offsets,
                   const Pattern& pattern, const void* elements = nullptr);

// The same before it is rounded to a result type. With `real`, integers are added without wrapping.
std::vector<Answer> answers(std::string_view op, const Problem& problem, const Pattern& pattern,
                            const void* elements, bool real);

// Of a tensor, on a pattern that is suited_to it. `elements` start at its lowest address.
Expected reference(std::string_view op, const StridedView& view, const Pattern& pattern,
                   const void* elements = nullptr);

}  // namespace redtune::harness
