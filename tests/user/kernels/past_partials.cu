// Every thread of the first warp stores the partial, each one place further on.
#include "tree.cuh"

__global__ void wrong(const float* in, float* out, size_t n) {
  extern __shared__ float slots[];
  const size_t i = global_thread();
  const float total = block_sum(slots, i < n ? in[i] : 0);
  if (threadIdx.x < 32) out[blockIdx.x + threadIdx.x] = total;
}

__global__ void mended(const float* in, float* out, size_t n) {
  extern __shared__ float slots[];
  const size_t i = global_thread();
  const float total = block_sum(slots, i < n ? in[i] : 0);
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}
