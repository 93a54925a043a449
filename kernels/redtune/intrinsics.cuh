// The instructions that CUDA C++ has no plain spelling for. Where a GPU lacks one, the other branch does
// the same more slowly; that branch is also what the tests' CPU emulator runs.
#pragma once

#include "redtune/elements.hpp"
#include "redtune/poll_limit.hpp"

// Every kernel includes this file. base.hpp says why the first message is an #include.
#if !defined(__CUDACC__) && !defined(REDTUNE_EMULATED)
#include "redtune's .cuh headers need nvcc: include them from a .cu file"
#elif defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700  // Relaxed loads and stores came with sm_70.
#error "redtune needs sm_70 or later: pass -arch=native, or set CMAKE_CUDA_ARCHITECTURES"
#endif

namespace redtune::detail {

inline constexpr u32 all_lanes = 0xffffffffU;

template <class T>
REDTUNE_DEVICE T* dynamic_shared() {
  extern __shared__ uint4 dynamic_vectors[];
  return reinterpret_cast<T*>(dynamic_vectors);
}

// Static shared memory for `Count` values, whatever constructors they have. Each `Use` gets its own.
template <class T, u32 Count, int Use = 0>
REDTUNE_DEVICE T* static_shared() {
  struct alignas(T) Bytes {
    unsigned char bytes[Count * sizeof(T)];
  };
  __shared__ Bytes storage;
  return reinterpret_cast<T*>(&storage);
}

// Loads a word that other blocks write while this one runs. The access is atomic, and ordered with no other.
// If not `wanted`, it reads nothing and returns all ones.
REDTUNE_DEVICE u64 load_relaxed(const u64* address, bool wanted = true) {
  u64 word = ~u64{0};
#ifdef __CUDA_ARCH__
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p ld.relaxed.gpu.global.u64 %0, [%1]; }"
               : "+l"(word)
               : "l"(address), "r"(wanted ? 1 : 0)
               : "memory");
#else
  if (wanted) word = *address;
#endif
  return word;
}

REDTUNE_DEVICE u32 load_relaxed(const u32* address) {
#ifdef __CUDA_ARCH__
  u32 word = 0;
  asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(word) : "l"(address) : "memory");
  return word;
#else
  return *address;
#endif
}

REDTUNE_DEVICE void store_relaxed(u64* address, u64 word) {
#ifdef __CUDA_ARCH__
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" : : "l"(address), "l"(word) : "memory");
#else
  *address = word;
#endif
}

// Two words that one instruction moves. Each is atomic by itself, but the pair is not.
struct alignas(16) WordPair {
  u64 low;
  u64 high;
};

REDTUNE_DEVICE WordPair load_relaxed(const WordPair* address, bool wanted) {
  WordPair pair{~u64{0}, ~u64{0}};
#ifdef __CUDA_ARCH__
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %3, 0; @p ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2]; }"
               : "+l"(pair.low), "+l"(pair.high)
               : "l"(address), "r"(wanted ? 1 : 0)
               : "memory");
#else
  if (wanted) pair = *address;
#endif
  return pair;
}

REDTUNE_DEVICE void store_relaxed(WordPair* address, WordPair pair) {
#ifdef __CUDA_ARCH__
  asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};"
               :
               : "l"(address), "l"(pair.low), "l"(pair.high)
               : "memory");
#else
  *address = pair;
#endif
}

// Only a hint, which never faults.
REDTUNE_DEVICE void prefetch_to_l2([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#endif
}

// Passes a value through a shuffle, so that the compiler keeps it in a register and does not recompute it in
// every iteration of a loop. All 32 lanes must call this with the same value.
template <class T>
REDTUNE_DEVICE T keep_in_register(T value) {
  return __shfl_sync(all_lanes, value, 0);
}

// Bounds a spin loop that waits for another block: after eight seconds of polling the kernel traps, and does
// not hang the GPU.
class SpinWait {
 public:
  REDTUNE_DEVICE void wait() {
#ifdef __CUDA_ARCH__
    if (limit_.is_reached(GlobalTimer{})) __trap();
#else
    __nanosleep(++tries_);
#endif
  }

 private:
#ifdef __CUDA_ARCH__
  struct GlobalTimer {
    REDTUNE_DEVICE u32 operator()() const {
      u32 nanoseconds;
      asm volatile("mov.u32 %0, %%globaltimer_lo;" : "=r"(nanoseconds));
      return nanoseconds;
    }
  };

  PollLimit limit_;
#else
  u32 tries_ = 0;
#endif
};

}  // namespace redtune::detail
