#include "column_sums.hpp"

namespace {

__global__ void add_down(float* out, const float* in, size_t rows, size_t columns) {
  const size_t column = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (column >= columns) return;
  float sum = 0;
  for (size_t row = 0; row < rows; ++row) sum += in[row * columns + column];
  out[column] = sum;
}

}  // namespace

void column_sums(float* out, const float* in, size_t rows, size_t columns, int block, cudaStream_t stream) {
  add_down<<<(columns + block - 1) / block, block, 0, stream>>>(out, in, rows, columns);
}
