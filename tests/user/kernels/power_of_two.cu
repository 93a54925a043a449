// Assumes that the block is a power of two.
#include "tree.cuh"

__global__ void wrong(const float* in, float* out, size_t n) {
  extern __shared__ float slots[];
  const size_t i = global_thread();
  slots[threadIdx.x] = i < n ? in[i] : 0;
  __syncthreads();
  for (unsigned gap = blockDim.x / 2; gap > 0; gap /= 2) {
    if (threadIdx.x < gap) slots[threadIdx.x] += slots[threadIdx.x + gap];
    __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = slots[0];
}

__global__ void mended(const float* in, float* out, size_t n) {
  extern __shared__ float slots[];
  const size_t i = global_thread();
  const float total = block_sum(slots, i < n ? in[i] : 0);
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}
