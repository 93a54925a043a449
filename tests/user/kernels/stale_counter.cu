// Finishes in the last block, but never resets its counter.
#include "tree.cuh"

__global__ void wrong(const float* in, float* out, volatile float* partials, unsigned* arrived, size_t n) {
  extern __shared__ float slots[];
  __shared__ bool is_last;
  float sum = 0;
  for (size_t i = global_thread(); i < n; i += static_cast<size_t>(gridDim.x) * blockDim.x) sum += in[i];
  const float partial = block_sum(slots, sum);
  if (threadIdx.x == 0) {
    partials[blockIdx.x] = partial;
    __threadfence();
    is_last = atomicAdd(arrived, 1U) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last || threadIdx.x != 0) return;
  __threadfence();
  float total = 0;
  for (unsigned block = 0; block < gridDim.x; ++block) total += partials[block];
  *out = total;
}

__global__ void mended(const float* in, float* out, volatile float* partials, unsigned* arrived, size_t n) {
  extern __shared__ float slots[];
  __shared__ bool is_last;
  float sum = 0;
  for (size_t i = global_thread(); i < n; i += static_cast<size_t>(gridDim.x) * blockDim.x) sum += in[i];
  const float partial = block_sum(slots, sum);
  if (threadIdx.x == 0) {
    partials[blockIdx.x] = partial;
    __threadfence();
    is_last = atomicAdd(arrived, 1U) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last || threadIdx.x != 0) return;
  __threadfence();
  float total = 0;
  for (unsigned block = 0; block < gridDim.x; ++block) total += partials[block];
  *out = total;
  *arrived = 0;
}
