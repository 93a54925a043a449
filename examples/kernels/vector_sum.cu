// A kernel whose every choice is a macro: BLOCK, GRID, VECTOR, UNROLL and SHUFFLE. n is a multiple of VECTOR.
#define BLOCK 256
#define GRID 528
#define VECTOR 4
#define UNROLL 2
#define SHUFFLE 1

struct alignas(4 * VECTOR) Vector {
  float lanes[VECTOR];
};

__device__ inline float sum_of_block(float sum) {
  __shared__ float slots[BLOCK];
  const unsigned self = threadIdx.x;
  slots[self] = sum;
  __syncthreads();
  for (unsigned gap = BLOCK / 2; gap >= (SHUFFLE ? 32 : 1); gap /= 2) {
    if (self < gap) slots[self] = sum += slots[self + gap];
    __syncthreads();
  }
#if SHUFFLE
  for (int gap = 16; gap > 0 && self < 32; gap /= 2) sum += __shfl_xor_sync(~0U, sum, gap);
#endif
  return sum;
}

extern "C" __global__ void vector_sum(const float* input, float* total, int n) {
  const auto* vectors = reinterpret_cast<const Vector*>(input);
  const unsigned count = n / VECTOR;
  float sum = 0;
  for (unsigned first = blockIdx.x * BLOCK * UNROLL + threadIdx.x; first < count;
       first += GRID * BLOCK * UNROLL) {
#pragma unroll
    for (unsigned step = 0; step < UNROLL; ++step) {
      const unsigned i = first + step * BLOCK;
      const Vector vector = i < count ? vectors[i] : Vector{};
      for (const float lane : vector.lanes) sum += lane;
    }
  }
  sum = sum_of_block(sum);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}
