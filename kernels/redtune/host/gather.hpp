// A tensor in host memory goes to the GPU as rows, one for each output. No CUDA calls.
#pragma once

#include <cstring>

#include "redtune/problem.hpp"

namespace redtune::detail {

// The problem whose elements `gather_rows` copies.
inline Problem as_rows(Problem problem) {
  problem.layout = Layout::rows;
  problem.misalignment_bytes = 0;
  problem.tensor = {};
  return problem;
}

template <size_t Bytes>
void copy_strided(char* to, const char* from, i64 stride, u64 count) {
  for (u64 i = 0; i < count; ++i)
    std::memcpy(to + i * Bytes, from + static_cast<i64>(i * Bytes) * stride, Bytes);
}

// Copies elements [first, first + count) of those rows from the tensor at `data`.
inline void gather_rows(const Problem& problem, const void* data, u64 first, u64 count, void* to) {
  const Tensor& tensor = problem.tensor;
  const u32 bytes = problem.traits.element_bytes;
  const auto copy = bytes == 1   ? copy_strided<1>
                    : bytes == 2 ? copy_strided<2>
                    : bytes == 4 ? copy_strided<4>
                                 : copy_strided<8>;
  for (u64 done = 0, run = 0; done < count; done += run) {
    i64 offset = 0;
    i64 stride = 0;
    run = 1;
    for (u32 i = 0; i < tensor.count; ++i) {
      const Dimension& dimension = tensor.at[i];
      const u64 step = dimension.place_step * (i < tensor.kept ? problem.columns : 1);
      const u64 position = (first + done) / step % dimension.extent;
      offset += static_cast<i64>(position) * dimension.stride;
      if (step != 1) continue;
      stride = dimension.stride;
      run = lesser(count - done, dimension.extent - position);
    }
    copy(static_cast<char*>(to) + done * bytes, static_cast<const char*>(data) + offset * bytes, stride, run);
  }
}

}  // namespace redtune::detail
