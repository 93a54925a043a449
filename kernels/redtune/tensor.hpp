// A strided array and the axes to reduce, in the form that plans and generated headers hold.
#pragma once

#include "redtune/base.hpp"

namespace redtune {

inline constexpr u32 max_dimensions = 8;

// One axis, or several that act as one. A *place* is an output's number along a kept dimension, and an
// element's index within its output along a reduced one. Both count in C order over the caller's axes.
struct Dimension {
  u64 extent = 1;
  i64 stride = 0;  // In elements.
  u64 place_step = 1;
};

// The kept dimensions, then the reduced ones. Each group is in the order of memory, the innermost first and
// broadcast ones last. None has an extent of 1.
struct Tensor {
  u32 kept = 0;
  u32 count = 0;
  Dimension at[max_dimensions] = {};
};

REDTUNE_INLINE constexpr bool operator==(const Tensor& a, const Tensor& b) {
  bool equal = a.kept == b.kept && a.count == b.count;
  for (u32 i = 0; equal && i < a.count; ++i) {
    equal = a.at[i].extent == b.at[i].extent && a.at[i].stride == b.at[i].stride &&
            a.at[i].place_step == b.at[i].place_step;
  }
  return equal;
}

// How far apart in memory a dimension's elements are, for putting dimensions in order.
REDTUNE_INLINE constexpr u64 spacing_of(const Dimension& dimension) {
  const auto stride = static_cast<u64>(dimension.stride);
  return dimension.stride == 0 ? ~u64{0} : dimension.stride < 0 ? 0 - stride : stride;
}

// Whether neighbours in memory belong to one output.
REDTUNE_INLINE constexpr bool reduces_innermost(const Tensor& tensor) {
  return tensor.count > tensor.kept &&
         (tensor.kept == 0 || spacing_of(tensor.at[tensor.kept]) < spacing_of(tensor.at[0]));
}

}  // namespace redtune
