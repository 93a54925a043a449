// Seeded tensor workloads: views of a contiguous array, as NumPy would make them.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "harness/workload.hpp"
#include "tests/kernels/cases.hpp"

namespace redtune::harness::testing {

// Transposed, sliced, reversed, broadcast or overlapping, with about `limit` elements at most. With
// `vectors`, the last axis is whole, aligned vectors of any type.
inline Workload random_view(test::Random& random, std::string_view op, Type type, u64 limit, bool vectors) {
  Workload workload{.layout = Layout::tensor, .op = std::string(op), .type = type};
  const size_t rank = 2 + random.below(random.one_in(4) ? 7 : 3);
  i64 pitch = 1;
  for (size_t i = 0; i < rank; ++i) {  // From the innermost.
    const bool contiguous = vectors && i == 0;
    const u64 extent = contiguous ? 16 * (1 + random.below(6))
                                  : 1 + random.below(std::clamp<u64>(limit, 1, rank > 4 ? 5 : 40));
    limit /= extent;
    const i64 step = contiguous ? 1 : random.among({1, 1, 1, 1, 1, 1, -1, -1, 2, -3, 0});
    workload.shape.insert(workload.shape.begin(), extent);
    workload.strides.insert(workload.strides.begin(), step * pitch);
    const bool overlaps = !contiguous && random.one_in(12);
    const i64 padding = random.one_in(4) ? (contiguous ? 16 : 1) : 0;
    if (!overlaps && step != 0) pitch *= static_cast<i64>(extent) * std::abs(step) + padding;
  }
  if (random.one_in(2)) {
    const size_t a = random.below(rank - (vectors ? 1 : 0));
    const size_t b = random.below(rank - (vectors ? 1 : 0));
    std::swap(workload.shape[a], workload.shape[b]);
    std::swap(workload.strides[a], workload.strides[b]);
  }
  for (size_t axis = 0; axis < rank; ++axis) {
    if (random.one_in(2)) workload.axes.push_back(static_cast<i64>(axis - (random.one_in(3) ? rank : 0)));
  }
  if (random.one_in(2)) std::ranges::reverse(workload.axes);
  workload.misalign = vectors ? 0 : static_cast<u32>(random.below(5));
  return workload;
}

inline std::string view_text(const Workload& workload) {
  return fmt::format("{} {} shape {} strides {} axes {}", workload.op, name_of(workload.type), workload.shape,
                     workload.strides, workload.axes);
}

}  // namespace redtune::harness::testing
