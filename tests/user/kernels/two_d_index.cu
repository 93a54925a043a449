// Indexes in 2-D under a 1-D launch, so it sees only the first row.
#include "tree.cuh"

__global__ void wrong(const float* in, float* out, unsigned rows, unsigned columns) {
  extern __shared__ float slots[];
  const size_t column = global_thread();
  const size_t row = blockIdx.y * blockDim.y + threadIdx.y;
  const float sum = row < rows && column < columns ? in[row * columns + column] : 0;
  const float total = block_sum(slots, sum);
  if (threadIdx.x == 0 && threadIdx.y == 0) out[blockIdx.x] = total;
}

__global__ void mended(const float* in, float* out, unsigned rows, unsigned columns) {
  extern __shared__ float slots[];
  const size_t column = global_thread();
  float sum = 0;
  for (size_t row = 0; row < rows && column < columns; ++row) sum += in[row * columns + column];
  const float total = block_sum(slots, sum);
  if (threadIdx.x == 0 && threadIdx.y == 0) out[blockIdx.x] = total;
}
