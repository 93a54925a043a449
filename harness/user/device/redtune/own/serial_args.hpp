// What the host and the kernels of serial.cuh tell each other.
#pragma once

#include "redtune/base.hpp"

namespace redtune::own {

struct Facts {
  unsigned char op[1024];  // The operator itself, as kernels take it.
  u32 state_bytes;
  u32 result_bytes;
  bool order_free;
  bool named;
  int field;         // The Type of the numbers in a result.
  double tolerance;  // Negative if the operator gives none.
};

// Some axes of a strided array, the outermost first.
struct StridedAxes {
  static constexpr u32 most = 8;
  u32 count = 0;
  u64 extents[most] = {};
  i64 strides[most] = {};  // In elements.

  REDTUNE_INLINE void append(u64 extent, i64 stride) {
    extents[count] = extent;
    strides[count++] = stride;
  }

  REDTUNE_INLINE u64 size() const {
    u64 product = 1;
    for (u32 i = 0; i < count; ++i) product *= extents[i];
    return product;
  }

  // Of the position with this number in C order.
  REDTUNE_INLINE i64 offset_of(u64 number) const {
    i64 offset = 0;
    for (u32 i = count; i > 1; --i) {
      offset += static_cast<i64>(number % extents[i - 1]) * strides[i - 1];
      number /= extents[i - 1];
    }
    return offset + static_cast<i64>(number) * strides[0];
  }
};

// An output starts where `kept` says, or `offsets` if there are any. `reduced` gives its elements from there.
struct Walk {
  const void* input;
  const void* offsets;
  void* states;
  void* results;
  u32 offset_bytes;
  u64 outputs;
  u64 parts;
  StridedAxes kept;
  StridedAxes reduced;
};

inline constexpr u32 law_count = 5;

}  // namespace redtune::own
