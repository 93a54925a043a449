#include "harness/gpu/timing/timer_kernels.hpp"
#include "runtime/gpu/cuda.hpp"

namespace redtune::harness {
namespace {

constexpr u64 wait_limit_ns = 250'000'000;

__global__ void empty_kernel() {}

__device__ u64 now_ns() {
  u64 time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

__global__ void wait_kernel(volatile WaitFlags* flags, u32 number) {
  const u64 start = now_ns();
  while (static_cast<int>(flags->released - number) < 0) {
    if (now_ns() - start > wait_limit_ns) {
      flags->expired = number;
      return;
    }
  }
}

__global__ void spin_kernel(u64 time_ns) {
  // Above the timer's step on every GPU, and below what a switch to another process and back takes.
  constexpr u64 longest_step_ns = 40'000;
  for (u64 spun_ns = 0, last = now_ns(); spun_ns < time_ns;) {
    const u64 now = now_ns();
    spun_ns += lesser(now - last, longest_step_ns);
    last = now;
  }
}

__global__ void poison_kernel(u32 words, u32 word) {
  extern __shared__ u32 shared_words[];
  volatile u32* shared = shared_words;
  for (u32 i = threadIdx.x; i < words; i += blockDim.x) shared[i] = word;
}

// A short launch feels every instruction, so this has no loop and 32-bit indices. It writes under 16 bytes.
template <int Unroll>
__global__ void read_kernel(const uint4* from, u32 vectors, char* to, u32 written_bytes, u32 never) {
  const u32 first = blockIdx.x * blockDim.x * Unroll + threadIdx.x;
  uint4 loaded[Unroll] = {};
#pragma unroll
  for (int j = 0; j < Unroll; ++j) {
    if (first + j * blockDim.x < vectors) loaded[j] = __ldg(from + (first + j * blockDim.x));
  }
  if (first < written_bytes) to[first] = 1;
  u32 seen = 0;
#pragma unroll
  for (const uint4& vector : loaded) seen |= vector.x ^ vector.y ^ vector.z ^ vector.w;
  if ((seen & never) != 0) *to = 0;
}

// Each tile of the input comes with an equal share of the output.
template <int Unroll, bool Streaming>
__global__ void move_kernel(const uint4* from, u64 vectors, uint4* to, u64 written_bytes, u64 share,
                            u32 never) {
  const u64 tile = blockDim.x * Unroll;
  u32 seen = 0;
  for (u64 i = blockIdx.x; i == 0 || i * tile < vectors; i += gridDim.x) {
    uint4 loaded[Unroll] = {};
#pragma unroll
    for (int j = 0; j < Unroll; ++j) {
      const u64 place = i * tile + j * blockDim.x + threadIdx.x;
      if (place < vectors) loaded[j] = Streaming ? __ldcs(from + place) : __ldg(from + place);
    }
    const u64 end = lesser((i + 1) * share, written_bytes / sizeof(uint4));
#pragma unroll 1
    for (u64 j = i * share + threadIdx.x; j < end; j += blockDim.x) to[j] = {never, 1, 2, 3};
#pragma unroll
    for (const uint4& vector : loaded) seen |= vector.x ^ vector.y ^ vector.z ^ vector.w;
  }
  // The compiler cannot know that `never` is zero, so the loads stay.
  if ((blockIdx.x == 0 && threadIdx.x < written_bytes % sizeof(uint4)) || (seen & never) != 0) {
    reinterpret_cast<char*>(to)[written_bytes - 1 - threadIdx.x] = 1;
  }
}

}  // namespace

void launch_empty(cudaStream_t stream) {
  empty_kernel<<<1, 1, 0, stream>>>();
  check(cudaGetLastError());
}

void launch_wait(WaitFlags* flags, u32 number, cudaStream_t stream) {
  wait_kernel<<<1, 1, 0, stream>>>(flags, number);
  check(cudaGetLastError());
}

void launch_spin(u32 time_us, cudaStream_t stream) {
  spin_kernel<<<1, 1, 0, stream>>>(u64{time_us} * 1000);
  check(cudaGetLastError());
}

void poison_shared_memory(const DeviceLimits& device, cudaStream_t stream, u32 word) {
  const u32 bytes = device.max_block_shared_bytes;
  check(cudaFuncSetAttribute(poison_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(bytes)));
  poison_kernel<<<2 * device.multiprocessors, 1024, bytes, stream>>>(bytes / 4, word);
  check(cudaGetLastError());
}

void launch_move(const void* from, u64 read_bytes, void* to, u64 written_bytes, MoveShape shape,
                 cudaStream_t stream) {
  const u64 vectors = divide_up(read_bytes, sizeof(uint4));
  const u64 tiles = greater<u64>(1, divide_up(vectors, u64{shape.threads} * shape.unroll));
  const u64 share = round_up(divide_up(written_bytes / sizeof(uint4), tiles), 8);  // Whole cache lines.
  const auto blocks = static_cast<u32>(lesser<u64>(tiles, shape.max_blocks));
  const auto* source = static_cast<const uint4*>(from);
  const auto launch = [&](auto* read, auto* move) {
    if (share == 0 && blocks == tiles && vectors < 1U << 31) {
      read<<<blocks, shape.threads, 0, stream>>>(source, static_cast<u32>(vectors), static_cast<char*>(to),
                                                 static_cast<u32>(written_bytes), 0);
    } else {
      move<<<blocks, shape.threads, 0, stream>>>(source, vectors, static_cast<uint4*>(to), written_bytes,
                                                 share, 0);
    }
  };
  if (shape.unroll == 1)
    launch(read_kernel<1>, shape.streaming ? move_kernel<1, true> : move_kernel<1, false>);
  if (shape.unroll == 2)
    launch(read_kernel<2>, shape.streaming ? move_kernel<2, true> : move_kernel<2, false>);
  if (shape.unroll == 4)
    launch(read_kernel<4>, shape.streaming ? move_kernel<4, true> : move_kernel<4, false>);
  if (shape.unroll == 8)
    launch(read_kernel<8>, shape.streaming ? move_kernel<8, true> : move_kernel<8, false>);
  check(cudaGetLastError());
}

}  // namespace redtune::harness
