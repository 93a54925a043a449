// Indexes by the block where the loop variable was meant.
#include "tree.cuh"

__global__ void wrong(const float* in, float* out, size_t n) {
  extern __shared__ float slots[];
  float sum = 0;
  for (size_t tile = blockIdx.x; tile * blockDim.x < n; tile += gridDim.x) {
    const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) sum += in[i];
  }
  const float total = block_sum(slots, sum);
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}

__global__ void mended(const float* in, float* out, size_t n) {
  extern __shared__ float slots[];
  float sum = 0;
  for (size_t tile = blockIdx.x; tile * blockDim.x < n; tile += gridDim.x) {
    const size_t i = tile * blockDim.x + threadIdx.x;
    if (i < n) sum += in[i];
  }
  const float total = block_sum(slots, sum);
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}
