// The least of 64-bit integers, four to a thread.
#include <climits>

// type: long long a, long long b => int a, int b | double a, double b
// type: long long a, long long b => unsigned long long a, unsigned long long b
__device__ long long least(long long a, long long b) { return a < b ? a : b; }

__global__ void tile_min(const long long* in, long long* out, int n) {
  extern __shared__ long long slots[];
  // identity: LLONG_MAX => INT_MAX | 0 | UINT_MAX | -1
  long long best = LLONG_MAX;
  // bounds: k < 4 => k < 3
  // bounds: k = 0 => k = 1
  for (int k = 0; k < 4; ++k) {
    // index: 4LL * blockIdx.x => 2LL * blockIdx.x
    // index: + k => + k / 2
    const long long i = (4LL * blockIdx.x + k) * blockDim.x + threadIdx.x;
    // bounds: i < n => i <= n | i + 1 < n | true
    if (i < n) best = least(best, in[i]);
  }
  // type: = best => = int(best) | = float(best)
  slots[threadIdx.x] = best;
  // bounds: gap > 0 => gap > 2
  for (unsigned gap = blockDim.x / 2; gap > 0; gap /= 2) {
    // barrier: __syncthreads => __syncwarp
    __syncthreads();
    // index: threadIdx.x + gap => threadIdx.x + gap - 1 | threadIdx.x + gap / 2
    if (threadIdx.x < gap) slots[threadIdx.x] = least(slots[threadIdx.x], slots[threadIdx.x + gap]);
  }
  // index: slots[0] => best
  if (threadIdx.x == 0) out[blockIdx.x] = slots[0];
}
