// A case for a kernel with two inputs: redtune check examples/cases/row_dot.cu
#include <redtune/case.cuh>

// One block for each row. Each thread loads `Width` pairs of halves before it adds any.
template <int Width>
__global__ void row_dot(float* out, const half2* a, const half2* b, int pairs) {
  __shared__ float warp_sums[32];
  const size_t row = size_t{blockIdx.x} * pairs;
  float sum = 0;
  for (int first = threadIdx.x; first < pairs; first += Width * blockDim.x) {
#pragma unroll
    for (int step = 0; step < Width; ++step) {
      const int i = first + step * blockDim.x;
      if (i >= pairs) break;
      const float2 x = __half22float2(a[row + i]);
      const float2 y = __half22float2(b[row + i]);
      sum += x.x * y.x + x.y * y.y;
    }
  }
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(~0U, sum, gap);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (unsigned warp = 1; warp < blockDim.x / 32; ++warp) sum += warp_sums[warp];
  out[blockIdx.x] = sum;
}

REDTUNE_CASE(row_dot, c) {
  const auto a = c.input<half>(c.rows, c.columns);
  const auto b = c.input<half>(c.rows, c.columns);
  const auto out = c.output<float>(c.rows);
  const int block = c.axis("block", {64, 128, 256, 512}, 256);
  const auto width = c.constant<1, 2, 4>("width", 1);
  c.require(c.columns % 2 == 0);
  c.expect(out, redtune::Sum{}, redtune::map([](double x, double y) { return x * y; }, a, b));
  c.launch([&](cudaStream_t stream) {
    const auto kernel = std::visit([](auto chosen) { return &row_dot<chosen>; }, width);
    kernel<<<c.rows, block, 0, stream>>>(out, reinterpret_cast<half2*>(a.data()),
                                         reinterpret_cast<half2*>(b.data()), c.columns / 2);
  });
}
