// Adds into dynamic shared memory that it never set.
#include "tree.cuh"

__global__ void wrong(const float* in, float* out, size_t n) {
  extern __shared__ float slots[];
  for (size_t i = global_thread(); i < n; i += static_cast<size_t>(gridDim.x) * blockDim.x)
    slots[threadIdx.x] += in[i];
  const float total = block_sum(slots, slots[threadIdx.x]);
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}

__global__ void mended(const float* in, float* out, size_t n) {
  extern __shared__ float slots[];
  slots[threadIdx.x] = 0;
  for (size_t i = global_thread(); i < n; i += static_cast<size_t>(gridDim.x) * blockDim.x)
    slots[threadIdx.x] += in[i];
  const float total = block_sum(slots, slots[threadIdx.x]);
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}
