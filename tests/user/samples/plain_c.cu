// C-style samples: a maximum by warp shuffles, a sum in place, and a count that finishes in the last block.
#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <thrust/device_vector.h>

#include "common/timing.h"
#include "cuda_runtime.h"
#include "device_launch_parameters.h"

#define KERNEL extern "C" __global__

const int THREADS = 256;
__device__ unsigned int arrived = 0;

__inline__ __device__ float warp_max(float value) {
  for (int gap = warpSize / 2; gap > 0; gap >>= 1)
    value = fmaxf(value, __shfl_down_sync(FULL_MASK, value, gap));
  return value;
}

KERNEL void block_max(const float* __restrict__ in, float* out, const int n) {
  static __shared__ float warps[THREADS / WARP];
  const int64_t i = int64_t{blockIdx.x} * THREADS + threadIdx.x;
  assert(blockDim.x == THREADS);
  float best = warp_max(i < n ? in[i] : -FLT_MAX);
  if (threadIdx.x % WARP == 0) warps[threadIdx.x / WARP] = best;
  __syncthreads();
  best = warp_max(threadIdx.x < THREADS / WARP ? warps[threadIdx.x] : -INFINITY);
  if (threadIdx.x == 0) out[blockIdx.x] = best;
}

__global__ void in_place(int* data, int* partials, unsigned n) {
  int* own = data + blockIdx.x * blockDim.x;
  if (blockIdx.x * blockDim.x + threadIdx.x >= n) return;
  for (unsigned gap = blockDim.x / 2; gap > 0; gap >>= 1) {
    if (threadIdx.x < gap) own[threadIdx.x] += own[threadIdx.x + gap];
    __syncthreads();
  }
  if (threadIdx.x == 0) partials[blockIdx.x] = own[0];
}

__global__ void count_set(const uint8_t* in, volatile uint64_t* partials, size_t n) {
  uint64_t count = 0;
  for (size_t first = size_t{blockIdx.x} * blockDim.x; first < n; first += size_t{gridDim.x} * blockDim.x)
    count += __syncthreads_count(first + threadIdx.x < n && in[first + threadIdx.x] != 0);
  if (threadIdx.x != 0) return;
  partials[blockIdx.x] = count;
  __threadfence();
  if (atomicInc(&arrived, gridDim.x - 1) != gridDim.x - 1) return;
  for (unsigned i = 1; i < gridDim.x; ++i) partials[0] = partials[0] + partials[i];
}

int main(int, char** argv) {
  thrust::device_vector<float> values(THREADS + 1);
  block_max<<<1, THREADS>>>(values.data().get(), values.data().get() + THREADS, atoi(argv[1]));
  printf("%c\n", '}');
}
