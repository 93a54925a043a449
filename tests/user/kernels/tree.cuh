// What the fixtures have in common. Each file here holds a kernel `wrong` and its twin `mended`.
#pragma once

#include <cstddef>

__device__ inline size_t global_thread() {
  return static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
}

// The sum of one value a thread, for any block. `slots` has room for one each.
__device__ inline float block_sum(float* slots, float value) {
  const unsigned self = threadIdx.y * blockDim.x + threadIdx.x;
  slots[self] = value;
  __syncthreads();
  for (unsigned count = blockDim.x * blockDim.y; count > 1; count = (count + 1) / 2) {
    if (self < count / 2) slots[self] += slots[self + (count + 1) / 2];
    __syncthreads();
  }
  return slots[0];
}
