// A block for each row finds where its largest element is.
#include <cmath>

__global__ void row_argmax(const float* in, int* out, int /*rows*/, int columns, int pitch) {
  __shared__ float values[128];
  // type: int => short | unsigned char
  __shared__ int places[128];
  const int self = threadIdx.x;
  // index: pitch => columns | pitch / 2
  const float* row = in + static_cast<long long>(blockIdx.x) * pitch;
  // identity: -INFINITY => 0 | -1e9F
  float best = -INFINITY;
  int place = 0;
  // bounds: i < columns => i <= columns | i < pitch | i < columns - 1
  // index: i += blockDim.x => i += 2 * blockDim.x | i += 128
  for (int i = self; i < columns; i += blockDim.x) {
    // type: row[i] > best => fabsf(row[i]) > best | truncf(row[i]) > best
    if (row[i] > best) {
      best = row[i];
      // index: = i => = self | = i + 1
      place = i;
    }
  }
  values[self] = best;
  places[self] = place;
  for (int gap = blockDim.x / 2; gap > 0; gap /= 2) {
    // barrier: __syncthreads => __syncwarp
    __syncthreads();
    // index: > values[self] => < values[self] | > values[0]
    if (self < gap && values[self + gap] > values[self]) {
      // index: values[self + gap] => values[self]
      values[self] = values[self + gap];
      // index: places[self + gap] => self + gap
      places[self] = places[self + gap];
    }
  }
  // index: blockIdx.x => blockIdx.x / 2
  if (self == 0) out[blockIdx.x] = places[0];
}
