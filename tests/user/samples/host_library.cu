// A sample that only nvcc compiles: it leans on what the host's headers declare.
#include <cuda_bf16.h>

#include <vector>

constexpr int threads = 128;

static __global__ void highest(const __nv_bfloat16* in, float* partials, long n) {
  static_assert(M_PI > 3);
  __shared__ float slots[threads];
  const long i = __extension__ long{blockIdx.x} * threads + threadIdx.x;
  slots[threadIdx.x] = i < n ? __bfloat162float(in[i]) : -INFINITY;
  for (int gap = threads / 2; gap > 0; gap /= 2) {
    __syncthreads();
    if (threadIdx.x >= gap) continue;
    const float other = slots[threadIdx.x + gap];
    if (std::isnan(other) || other > slots[threadIdx.x]) slots[threadIdx.x] = other;
  }
  if (threadIdx.x == 0) partials[blockIdx.x] = slots[0];
}

std::vector<float> host_values{1, 2, 3};
