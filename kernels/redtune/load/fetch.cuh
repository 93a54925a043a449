// The instructions that read the input, into registers or into shared memory. As in intrinsics.cuh, each has
// a plain branch for older GPUs and the emulator.
#pragma once

#include "redtune/block.cuh"

namespace redtune::detail {

template <class T>
REDTUNE_DEVICE const T* at_address(u64 address) {
  return reinterpret_cast<const T*>(address);  // NOLINT(*-int-to-ptr)
}

// The cache policy of a load. Streamed lines are evicted from L2 first. A kernel with many results streams
// its input, so that its writes stay in L2 and reach memory in bulk.
enum class Cache { keep, stream };

// A predicated load of read-only input; if not `wanted`, it reads nothing and returns anything. The predicate
// is inside the instruction, so that the compiler cannot put a branch, and with it a wait, between a batch's
// loads.
template <Cache C = Cache::keep, class P>
REDTUNE_DEVICE P load_if(const P* address, bool wanted) {
#ifdef __CUDA_ARCH__
#define REDTUNE_LOAD_AS(load, condition, ...)                                             \
  asm volatile("{ .reg .pred p; setp.ne.u32 p, " condition ", 0; @p ld.global" load "; }" \
               : __VA_ARGS__                                                              \
               : "l"(address), "r"(wanted ? 1 : 0))
#define REDTUNE_LOAD(load, ...)                                               \
  if constexpr (C == Cache::stream) REDTUNE_LOAD_AS(".cs" load, __VA_ARGS__); \
  if constexpr (C == Cache::keep) REDTUNE_LOAD_AS(".nc" load, __VA_ARGS__)
  if constexpr (sizeof(P) == 16 && alignof(P) == 16) {
    uint4 bits;
    REDTUNE_LOAD(".v4.u32 {%0, %1, %2, %3}, [%4]", "%5", "=r"(bits.x), "=r"(bits.y), "=r"(bits.z),
                 "=r"(bits.w));
    return bit_cast<P>(bits);
  } else if constexpr (sizeof(P) == 8 && alignof(P) == 8) {
    uint2 bits;
    REDTUNE_LOAD(".v2.u32 {%0, %1}, [%2]", "%3", "=r"(bits.x), "=r"(bits.y));
    return bit_cast<P>(bits);
  } else if constexpr (sizeof(P) == 4 && alignof(P) == 4) {
    u32 bits;
    REDTUNE_LOAD(".u32 %0, [%1]", "%2", "=r"(bits));
    return bit_cast<P>(bits);
  } else
#undef REDTUNE_LOAD
#undef REDTUNE_LOAD_AS
#endif
  {
    return wanted ? *address : P{};
  }
}

// Starts this thread's part of a streaming copy from global to shared memory, which passes through no
// register. It takes every `stride`th unit, `count` in all, of 4 or 16 bytes each.
template <class Unit>
REDTUNE_DEVICE void copy_async(Unit* shared, const Unit* global, u32 stride, u32 count, u32 rank,
                               u32 threads) {
#if __CUDA_ARCH__ >= 800
  u64 policy;
  asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
  const auto base = static_cast<u32>(__cvta_generic_to_shared(shared));
  global += rank * stride;
  REDTUNE_NO_UNROLL
  for (u32 to = base + rank * sizeof(Unit); to < base + count * static_cast<u32>(sizeof(Unit));
       to += threads * sizeof(Unit), global += threads * stride) {
    if constexpr (sizeof(Unit) == vector_bytes) {
      asm volatile("cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, %2;"
                   :
                   : "r"(to), "l"(global), "l"(policy)
                   : "memory");
    } else {
      asm volatile("cp.async.ca.shared.global.L2::cache_hint [%0], [%1], 4, %2;"
                   :
                   : "r"(to), "l"(global), "l"(policy)
                   : "memory");
    }
  }
#else
  for (u32 i = rank; i < count; i += threads) shared[i] = global[i * stride];
#endif
}

// Waits for this thread's copies.
REDTUNE_DEVICE void await_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" : : : "memory");
#endif
}

}  // namespace redtune::detail
