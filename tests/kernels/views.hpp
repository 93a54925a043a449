// Seeded random views: transposed, sliced, reversed and broadcast.
#pragma once

#include <algorithm>
#include <numeric>

#include "redtune/view.hpp"
#include "tests/kernels/cases.hpp"

namespace redtune::test {

// Of about `limit` elements at most. Half of them have runs of whole vectors, as the vector variants need.
inline View random_view(Random& random, u64 limit) {
  const size_t rank = random.one_in(8) ? random.below(max_dimensions + 1) : 3 + random.below(3);
  const bool aligned = random.one_in(2);
  std::vector<size_t> order(rank);  // Of memory, the innermost axis first.
  std::iota(order.rbegin(), order.rend(), 0);
  for (size_t i = 1; i < rank && random.one_in(2); ++i) std::swap(order[random.below(i + 1)], order[i]);
  std::vector<i64> shape(rank);
  std::vector<i64> strides(rank);
  std::vector<i64> axes;
  i64 stride = 1;
  for (const size_t axis : order) {
    const bool run = aligned && axis == order[0];
    const u64 extent = run ? 16 * (1 + random.below(3)) : 1 + random.extent(lesser<u64>(limit, 40));
    shape[axis] = random.one_in(200) ? 0 : static_cast<i64>(extent);
    limit = greater<u64>(limit / extent, 1);
    if (!run && random.one_in(8)) stride *= 2;
    strides[axis] = run ? 1 : random.among<i64>({1, 1, 1, 1, 1, 1, -1, 0}) * stride;
    if (strides[axis] != 0) stride *= static_cast<i64>(extent + (!run && random.one_in(6) ? 1 : 0));
    if (random.one_in(2))
      axes.push_back(static_cast<i64>(axis) - (random.one_in(3) ? static_cast<i64>(rank) : 0));
  }
  return {shape, strides, axes};
}

// Where each position along the reduced axes lies, or each along the kept ones, in C order.
inline std::vector<i64> offsets_along(const View& view, bool reduced) {
  const auto rank = static_cast<i64>(view.shape.count);
  std::vector<i64> offsets{0};
  for (i64 axis = 0; axis < rank; ++axis) {
    const auto is_this = [&](i64 given) { return (given + rank) % rank == axis; };
    if (std::any_of(view.axes.at, view.axes.at + view.axes.count, is_this) != reduced) continue;
    std::vector<i64> finer;
    for (const i64 offset : offsets) {
      for (i64 i = 0; i < view.shape.at[axis]; ++i) finer.push_back(offset + i * view.strides.at[axis]);
    }
    offsets = finer;
  }
  return offsets;
}

// The input is from the view's lowest address to its highest.
inline Case random_case(Random& random, const Subject& subject, const View& view) {
  Problem problem = problem_of(view);
  problem.traits = subject.traits;
  if (random.one_in(4)) problem.misalignment_bytes = subject.traits.element_bytes;
  i64 lowest = 0;
  i64 highest = 0;
  for (size_t axis = 0; axis < view.shape.count && element_count(problem) > 0; ++axis) {
    const i64 reach = (view.shape.at[axis] - 1) * view.strides.at[axis];
    (reach < 0 ? lowest : highest) += reach;
  }
  const u64 stored = element_count(problem) > 0 ? highest - lowest + 1 : 0;
  Case test = random_case(random, subject, {Layout::whole, 1, stored, stored});
  test.problem = problem;
  test.origin_bytes = -lowest * subject.traits.element_bytes;
  test.view_outputs = offsets_along(view, false);
  test.view_elements = offsets_along(view, true);
  return test;
}

}  // namespace redtune::test
