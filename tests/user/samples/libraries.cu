// A sample on the toolkit's libraries: CUB's block reduction, half precision and numeric_limits.
#include <cuda_fp16.h>

#include <algorithm>
#include <cub/cub.cuh>
#include <limits>
#include <vector>

constexpr int twice(int x) { return 2 * x; }
constexpr int threads = twice(64);

struct Lower {
  __device__ float operator()(float a, float b) const { return std::min(a, b); }
};

__global__ void lowest(const half* in, float* partials, long n) {
  using Block = cub::BlockReduce<float, threads>;
  __shared__ Block::TempStorage storage;
  const long i = long{blockIdx.x} * threads + threadIdx.x;
  const float own = i < n ? __half2float(in[i]) : std::numeric_limits<float>::infinity();
  const float best = Block(storage).Reduce(own, Lower{});
  if (threadIdx.x == 0) partials[blockIdx.x] = best;
}

std::vector<float> host_values{1, 2, 3};
