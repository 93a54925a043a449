// How one launch is told of many separate arrays: in its parameters, so that nothing has to be copied first.
#pragma once

#include "redtune/base.hpp"

namespace redtune {

inline constexpr u32 max_launch_arrays = 128;

struct ArrayEntry {
  const void* data;
  u64 count;
};

template <class Op>
struct Batched {
  ArrayEntry arrays[max_launch_arrays];
  Op op;
};

}  // namespace redtune
