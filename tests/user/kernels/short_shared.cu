// The kernel is right. What is wrong is the launch, which counts its Ns in elements and not in bytes.
#include "tree.cuh"

__global__ void sum(const float* in, float* out, size_t n) {
  extern __shared__ float slots[];
  const size_t i = global_thread();
  const float total = block_sum(slots, i < n ? in[i] : 0);
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}
