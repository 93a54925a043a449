// Runs CUDA kernels on the CPU. Include this before any kernel header. The threads of a block are fibers,
// and blocks run one after another, lowest first. Nothing runs at once, so atomics are plain operations.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <utility>

#include "redtune/plan/types.hpp"

#define REDTUNE_EMULATED  // Or the kernel headers refuse a host compiler.

namespace redtune::simt {

// A missing barrier shows in one order or the other: each warp runs as far ahead as it can.
enum class Order { rising, falling };

inline constexpr unsigned char poison = 0x7b;  // Large and finite as any type.

// Throws std::runtime_error on a deadlock, an endless wait, or a write past the launch's Ns.
void run(const Launch& launch, Order order, const std::function<void()>& kernel);

bool block_any(bool vote);
u32 lane();
// What each lane of the warp gave. Poison for a lane that is gone, or that the block does not have.
const u64* exchange(u64 value);
void nap(u32 tries);

}  // namespace redtune::simt

// NOLINTBEGIN(readability-identifier-naming): these are CUDA's names.
#undef __shared__
#define __shared__ thread_local
#define __launch_bounds__(threads)

inline redtune::Dim3 threadIdx, blockIdx, blockDim, gridDim;

inline void __syncthreads() { redtune::simt::block_any(false); }
inline int __syncthreads_or(int vote) { return redtune::simt::block_any(vote != 0) ? 1 : 0; }
inline void __syncwarp() { redtune::simt::exchange(0); }
inline void __threadfence() {}
inline void __nanosleep(unsigned tries) { redtune::simt::nap(tries); }
inline float __fdividef(float a, float b) { return a / b; }
inline std::uint64_t __umul64hi(std::uint64_t a, std::uint64_t b) {
  return static_cast<std::uint64_t>(__uint128_t{a} * b >> 64);
}
inline int __popc(unsigned bits) { return std::popcount(bits); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }

template <class T>
T __shfl_sync(unsigned /*mask*/, T value, int source) {
  return static_cast<T>(redtune::simt::exchange(value)[source & 31]);
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, int gap) {
  return __shfl_sync(mask, value, redtune::simt::lane() ^ gap);
}

template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned gap) {
  const unsigned lane = redtune::simt::lane();
  return __shfl_sync(mask, value, lane < gap ? lane : lane - gap);
}

inline unsigned __ballot_sync(unsigned /*mask*/, int vote) {
  const auto* votes = redtune::simt::exchange(vote != 0 ? 1 : 0);
  unsigned ballot = 0;
  for (unsigned lane = 0; lane < 32; ++lane) ballot |= (votes[lane] == 1 ? 1U : 0U) << lane;
  return ballot;
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>((redtune::u64{high} << 32 | low) >> shift % 32);
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  const auto bytes = redtune::u64{high} << 32 | low;
  unsigned result = 0;
  for (int i = 0; i < 4; ++i) result |= (bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
  return result;
}

template <class T>
T atomicExch(T* address, std::type_identity_t<T> value) {
  return std::exchange(*address, value);
}

template <class T>
T atomicAdd(T* address, T value) {
  return std::exchange(*address, *address + value);
}

template <class T>
T atomicCAS(T* address, T expected, T value) {
  return std::exchange(*address, *address == expected ? value : *address);
}

inline unsigned atomicMin(unsigned* address, unsigned value) {
  return std::exchange(*address, value < *address ? value : *address);
}
inline unsigned atomicInc(unsigned* address, unsigned last) {
  return std::exchange(*address, *address >= last ? 0 : *address + 1);
}
// NOLINTEND(readability-identifier-naming)
