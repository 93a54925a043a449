// A grid-stride loop that is unrolled four times.
#include <cfloat>
#include <cmath>

__global__ void unrolled_max(const float* in, float* out, int n) {
  // type: float => int
  __shared__ float warps[32];
  const long long step = gridDim.x * blockDim.x;
  long long i = blockIdx.x * blockDim.x + threadIdx.x;
  // identity: -INFINITY => 0 | FLT_MIN | -1e4F | -1e30F | -65504
  float best = -INFINITY;
  // bounds: i + 3 * step < n => i + 2 * step < n | i + 3 * step <= n
  // index: 4 * step => 5 * step
  for (; i + 3 * step < n; i += 4 * step) {
    // index: in[i + step] => in[i] | in[i + 2 * step]
    const float early = fmaxf(in[i], in[i + step]);
    // index: 3 * step => step
    // type: fmaxf => fminf
    const float late = fmaxf(in[i + 2 * step], in[i + 3 * step]);
    // identity: (best, => (early,
    best = fmaxf(best, fmaxf(early, late));
  }
  // bounds: i < n => false | i < n - 1 | i <= n
  // type: in[i] => fabsf(in[i]) | truncf(in[i])
  for (; i < n; i += step) best = fmaxf(best, in[i]);
  // bounds: gap > 0 => gap > 1
  for (int gap = 16; gap > 0; gap /= 2) best = fmaxf(best, __shfl_xor_sync(~0U, best, gap));
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = best;
  // barrier: __syncthreads => __syncwarp
  __syncthreads();
  if (threadIdx.x != 0) return;
  // bounds: warp = 1 => warp = 2
  // bounds: blockDim.x / 32 => 32 | blockDim.x / 64
  for (unsigned warp = 1; warp < blockDim.x / 32; ++warp) best = fmaxf(best, warps[warp]);
  out[blockIdx.x] = best;
}
