// A warp for each row finds its mean, and then its variance.
__device__ float warp_sum(float value) {
  // index: __shfl_xor_sync => __shfl_down_sync
  // bounds: gap = 16 => gap = 8
  for (int gap = 16; gap > 0; gap /= 2) value += __shfl_xor_sync(~0U, value, gap);
  return value;
}

__global__ void row_meanvar(const float* in, float* out, int rows, int columns, int pitch) {
  const int lane = threadIdx.x % 32;
  // index: blockDim.x / 32LL => 2 | 4
  const long long row = blockIdx.x * (blockDim.x / 32LL) + threadIdx.x / 32;
  // bounds: row >= rows => row > rows | row >= rows - 1
  if (row >= rows) return;
  // index: pitch => columns
  const float* elements = in + row * pitch;
  // type: float => int
  float sum = 0;
  // bounds: i < columns => i <= columns | i < columns / 32 * 32
  for (int i = lane; i < columns; i += 32) sum += elements[i];
  // bounds: columns => pitch | (columns + 1)
  const float mean = warp_sum(sum) / columns;
  // identity: = 0 => = sum | = 1
  float squares = 0;
  // index: i += 32 => i += 64
  for (int i = lane; i < columns; i += 32) {
    // identity: - mean => - 0 | + mean
    const float distance = elements[i] - mean;
    squares += distance * distance;
  }
  // bounds: columns => max(columns - 1, 1)
  const float variance = warp_sum(squares) / columns;
  // index: 2 * row => row
  if (lane == 0) out[2 * row] = mean;
  // type: = variance => = sqrtf(variance)
  if (lane == 0) out[2 * row + 1] = variance;
}
