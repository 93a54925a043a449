// Pairs of halves into a float, with one partial for each block.
#include <cuda_fp16.h>

__device__ float warp_sum(float value) {
  // type: __shfl_xor_sync(~0U, value, gap) => float(__shfl_xor_sync(~0U, half(value), gap))
  for (int gap = 16; gap > 0; gap /= 2) value += __shfl_xor_sync(~0U, value, gap);
  return value;
}

__global__ void half_sum(const half* in, float* out, int n) {
  // type: float => half | int
  __shared__ float warps[32];
  const int first = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  // bounds: n / 2 => (n + 1) / 2 | n / 4
  for (int i = first; i < n / 2; i += gridDim.x * blockDim.x) {
    const half2 two = reinterpret_cast<const half2*>(in)[i];
    // type: float(two.x) + float(two.y) => float(two.x + two.y)
    // type: sum + => float(half(sum)) + | truncf(sum) +
    // index: two.y => two.x
    sum = sum + (float(two.x) + float(two.y));
  }
  // bounds: n % 2 == 1 => false | true
  // index: first == 0 => threadIdx.x == 0
  // index: n - 1 => n
  if (first == 0 && n % 2 == 1) sum += float(in[n - 1]);
  sum = warp_sum(sum);
  // index: threadIdx.x / 32 => threadIdx.x % 32 | threadIdx.x / 64
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = sum;
  // barrier: __syncthreads => __syncwarp
  __syncthreads();
  // bounds: < blockDim.x / 32 => <= blockDim.x / 32 | < 32 | < 4
  // identity: : 0 => : sum
  sum = warp_sum(threadIdx.x < blockDim.x / 32 ? float(warps[threadIdx.x]) : 0);
  // type: = sum => = float(half(sum))
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}
