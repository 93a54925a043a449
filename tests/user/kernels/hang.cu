// Waits for a flag that nothing sets. The wait is bounded, at a few seconds, so that a test cannot wedge a
// GPU.
#include "tree.cuh"

__global__ void wrong(const float* in, float* out, size_t n, volatile unsigned* flag) {
  for (unsigned tries = 0; *flag == 0 && tries < 4000; ++tries) __nanosleep(tries + 1000000);
  extern __shared__ float slots[];
  const size_t i = global_thread();
  const float total = block_sum(slots, i < n ? in[i] : 0);
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}

__global__ void mended(const float* in, float* out, size_t n) {
  extern __shared__ float slots[];
  const size_t i = global_thread();
  const float total = block_sum(slots, i < n ? in[i] : 0);
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}
