// Counts in a 32-bit int.
#include "tree.cuh"

__global__ void wrong(const float* in, float* out, size_t n) {
  extern __shared__ float slots[];
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const float total = block_sum(slots, static_cast<size_t>(i) < n ? in[i] : 0);
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}

__global__ void mended(const float* in, float* out, size_t n) {
  extern __shared__ float slots[];
  const size_t i = global_thread();
  const float total = block_sum(slots, i < n ? in[i] : 0);
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}
