// Assumes that n is a multiple of twice the block.
#include "tree.cuh"

__global__ void wrong(const float* in, float* out, size_t n) {
  extern __shared__ float slots[];
  const size_t i = static_cast<size_t>(blockIdx.x) * 2 * blockDim.x + threadIdx.x;
  const float total = block_sum(slots, i < n ? in[i] + in[i + blockDim.x] : 0);
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}

__global__ void mended(const float* in, float* out, size_t n) {
  extern __shared__ float slots[];
  const size_t i = static_cast<size_t>(blockIdx.x) * 2 * blockDim.x + threadIdx.x;
  const float total = block_sum(slots, (i < n ? in[i] : 0) + (i + blockDim.x < n ? in[i + blockDim.x] : 0));
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}
