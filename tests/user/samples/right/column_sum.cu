// Blocks of 32 by 8 threads add bf16 columns in float, and round each sum once.
#include <cuda_bf16.h>

__global__ void column_sum(const __nv_bfloat16* in, __nv_bfloat16* out, int rows, int columns, int pitch) {
  // type: float => int
  __shared__ float tile[8][32];
  // index: * 32LL => * 16LL
  const long long column = blockIdx.x * 32LL + threadIdx.x;
  // identity: = 0 => = 1
  float sum = 0;
  // bounds: row < rows => row <= rows | row < rows / 8 * 8
  // index: row += 8 => row += 4 | row += 16
  for (long long row = threadIdx.y; row < rows && column < columns; row += 8) {
    // index: row * pitch => row * columns | row * rows
    sum += float(in[row * pitch + column]);
  }
  // index: [threadIdx.y] => [threadIdx.y / 2]
  tile[threadIdx.y][threadIdx.x] = sum;
  // barrier: __syncthreads => __syncwarp
  __syncthreads();
  // bounds: column >= columns => false | column > columns | column + 1 >= columns
  if (threadIdx.y != 0 || column >= columns) return;
  // bounds: y < 8 => y < 7
  // bounds: y = 1 => y = 0
  // index: [threadIdx.x] => [0]
  for (int y = 1; y < 8; ++y) sum += tile[y][threadIdx.x];
  out[column] = __nv_bfloat16(sum);
}
