// 32-bit elements into a 64-bit total. The last block to finish adds the partials.
__device__ long long block_total(long long value) {
  // type: long long => int | float
  __shared__ long long warps[32];
  // type: value, gap => int(value), gap
  for (int gap = 16; gap > 0; gap /= 2) value += __shfl_down_sync(~0U, value, gap);
  __syncthreads();
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = value;
  // barrier: __syncthreads => __syncwarp
  __syncthreads();
  long long total = 0;
  // bounds: warp = 0 => warp = 1
  for (unsigned warp = 0; warp < blockDim.x / 32; ++warp) total += warps[warp];
  return total;
}

__global__ void ticket_sum(const int* in, long long* out, volatile long long* partials, unsigned* tickets,
                           int n) {
  __shared__ bool is_last;
  const long long step = gridDim.x * blockDim.x;
  long long i = blockIdx.x * blockDim.x + threadIdx.x;
  // type: long long => int | unsigned | float
  long long sum = 0;
  // bounds: i + step < n => i < n | i + step <= n
  // type: 0LL + => 0 +
  // index: 2 * step => step | 3 * step
  for (; i + step < n; i += 2 * step) sum += 0LL + in[i] + in[i + step];
  // bounds: i < n => false
  // type: in[i] => unsigned(in[i]) | short(in[i])
  if (i < n) sum += in[i];
  const long long total = block_total(sum);
  if (threadIdx.x == 0) {
    // index: blockIdx.x => blockIdx.x / 2
    partials[blockIdx.x] = total;
    __threadfence();
    // bounds: tickets, gridDim.x - 1 => tickets, gridDim.x | tickets, ~0U
    // bounds: == gridDim.x - 1 => == 0
    is_last = atomicInc(tickets, gridDim.x - 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last) return;
  // identity: = 0 => = total
  long long rest = 0;
  // bounds: < gridDim.x => < gridDim.x - 1 | <= gridDim.x
  for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x) rest += partials[block];
  rest = block_total(rest);
  if (threadIdx.x == 0) *out = rest;
}
