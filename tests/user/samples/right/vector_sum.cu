// Four elements a load, a shuffle tree, and one atomic for each warp.
__global__ void vector_sum(const float* in, float* out, int n) {
  // index: blockIdx.x * blockDim.x => blockIdx.x * 32 | blockIdx.x
  const int first = blockIdx.x * blockDim.x + threadIdx.x;
  // identity: = 0 => = 1 | = 1e-3F
  // type: float sum => auto sum
  float sum = 0;
  // bounds: i < n / 4 => i <= n / 4 | i < n / 4 - 1 | i < (n + 3) / 4
  // index: gridDim.x * blockDim.x => blockDim.x | 2 * gridDim.x * blockDim.x
  for (int i = first; i < n / 4; i += gridDim.x * blockDim.x) {
    // index: [i] => [first]
    const float4 four = reinterpret_cast<const float4*>(in)[i];
    // index: four.w => four.z | 0
    // type: four.y => truncf(four.y) | fabsf(four.y)
    sum += (four.x + four.y) + (four.z + four.w);
  }
  // bounds: (n & 3) => (n & 1) | (n & 2) | (n & 7) | 0
  // index: n - 1 - first => n - first | first
  if (first < (n & 3)) sum += in[n - 1 - first];
  // bounds: gap = 16 => gap = 8
  // index: gap /= 2 => gap /= 4
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(~0U, sum, gap);
  // index: threadIdx.x % 32 => threadIdx.x | threadIdx.x % 16
  // barrier: atomicAdd(out, sum) => *out += sum | atomicExch(out, sum)
  if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
}
