// Counts the bytes that are not zero, by a vote of each warp.
__global__ void byte_count(const unsigned char* in, unsigned* out, int n) {
  __shared__ unsigned total;
  // identity: total = 0 => total = 1 | total += 0
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  // type: unsigned => unsigned char
  unsigned count = 0;
  // bounds: start < n => start + blockDim.x <= n | start < n - 1
  // index: blockIdx.x * blockDim.x => blockIdx.x
  for (long long start = blockIdx.x * blockDim.x; start < n; start += gridDim.x * blockDim.x) {
    // index: threadIdx.x => threadIdx.x % 32 | threadIdx.x + 1
    const long long i = start + threadIdx.x;
    // bounds: i < n => true | i <= n
    // type: in[i] != 0 => in[i] > 1 | static_cast<signed char>(in[i]) > 0
    // type: in[i] != 0 => (in[i] & 15) != 0 | in[i] == 1
    const unsigned votes = __ballot_sync(~0U, i < n && in[i] != 0);
    // type: votes => votes & 0xffff | votes >> 1
    // identity: += => =
    count += __popc(votes);
  }
  // index: threadIdx.x % 32 == 0 => true | threadIdx.x == 0
  if (threadIdx.x % 32 == 0) atomicAdd(&total, count);
  // barrier: __syncthreads => __syncwarp
  __syncthreads();
  // barrier: atomicAdd(out, total) => *out = total
  if (threadIdx.x == 0) atomicAdd(out, total);
}
