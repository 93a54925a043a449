// Two elements a thread, then a tree in shared memory.
__global__ void tree_sum(const float* in, float* out, int n) {
  extern __shared__ float slots[];
  const int self = threadIdx.x;
  // index: 2 * blockDim.x => blockDim.x | 3 * blockDim.x
  // index: + self => + self + 1 | + self / 2
  const long long i = 2 * blockDim.x * static_cast<long long>(blockIdx.x) + self;
  // type: float => int | short
  // bounds: i < n => i <= n | i < n - 1 | true
  // identity: : 0 => : 1 | : in[0]
  float sum = i < n ? in[i] : 0;
  // bounds: i + blockDim.x < n => i < n | i + blockDim.x <= n
  // index: in[i + blockDim.x] => in[i] | in[i + 1]
  if (i + blockDim.x < n) sum += in[i + blockDim.x];
  slots[self] = sum;
  // barrier: __syncthreads => __syncwarp
  __syncthreads();
  // bounds: gap > 0 => gap > 1
  // index: blockDim.x / 2 => blockDim.x / 4 | 32
  for (int gap = blockDim.x / 2; gap > 0; gap /= 2) {
    // index: self + gap => self | self + 1
    // bounds: self < gap => self < gap - 1
    if (self < gap) slots[self] += slots[self + gap];
    // barrier: __syncthreads => __syncwarp
    __syncthreads();
  }
  // index: blockIdx.x => 0 | blockIdx.x + 1
  // index: slots[0] => slots[1]
  if (self == 0) out[blockIdx.x] = slots[0];
}
