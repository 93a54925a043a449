// Ignores the pitch of a 2-D array.
#include "tree.cuh"

__global__ void wrong(const float* in, float* out, unsigned rows, unsigned columns, size_t /*pitch*/) {
  extern __shared__ float slots[];
  const size_t i = global_thread();
  const size_t row = i / columns;
  const float total = block_sum(slots, row < rows ? in[row * columns + i % columns] : 0);
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}

__global__ void mended(const float* in, float* out, unsigned rows, unsigned columns, size_t pitch) {
  extern __shared__ float slots[];
  const size_t i = global_thread();
  const size_t row = i / columns;
  const float total = block_sum(slots, row < rows ? in[row * pitch + i % columns] : 0);
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}
