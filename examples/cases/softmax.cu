// A case with an output for each element, a host function for its reference, and a macro to tune:
// redtune check examples/cases/softmax.cu
// nvcc: --use_fast_math
#include <cmath>
#include <redtune/case.cuh>

#ifndef WARPS
#define WARPS 4
#endif

// One warp for each row.
__global__ void softmax(float* out, const float* in, size_t rows, size_t columns) {
  const size_t row = size_t{blockIdx.x} * WARPS + threadIdx.y;
  if (row >= rows) return;
  in += row * columns;
  out += row * columns;
  float highest = -INFINITY;
  for (size_t i = threadIdx.x; i < columns; i += 32) highest = fmaxf(highest, in[i]);
  for (int gap = 16; gap > 0; gap /= 2) highest = fmaxf(highest, __shfl_xor_sync(~0U, highest, gap));
  float sum = 0;
  for (size_t i = threadIdx.x; i < columns; i += 32) sum += expf(in[i] - highest);
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_xor_sync(~0U, sum, gap);
  for (size_t i = threadIdx.x; i < columns; i += 32) out[i] = expf(in[i] - highest) / sum;
}

// As a program would have it, on the default stream.
void launch_softmax(float* out, const float* in, size_t rows, size_t columns) {
  softmax<<<(rows + WARPS - 1) / WARPS, dim3(32, WARPS)>>>(out, in, rows, columns);
}

REDTUNE_CASE(softmax, c) {
  const auto in = c.input<float>(c.rows, c.columns);
  const auto out = c.output<float>(c.rows, c.columns);
  c.macro("WARPS", {2, 4, 8}, WARPS);
  c.expect(out, [&](double* expected) {
    for (size_t row = 0; row < c.rows; ++row, expected += c.columns) {
      double sum = 0;
      for (size_t i = 0; i < c.columns; ++i) sum += expected[i] = std::exp(in.at(row, i));
      for (size_t i = 0; i < c.columns; ++i) expected[i] /= sum;
    }
  });
  c.launch([&] { launch_softmax(out, in, c.rows, c.columns); });
}
