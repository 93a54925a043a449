// The instructions that CUDA C++ has no plain spelling for. Where a GPU lacks one, the other branch does
// the same more slowly; that branch is also what the tests' CPU emulator runs.
#pragma once

#include "redtune/elements.hpp"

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

// Reads input that no thread writes; if not `wanted`, reads nothing and returns anything. The condition is
// inside the instruction, so that the compiler cannot put a branch, and a wait, between a batch's loads.
template <class P>
REDTUNE_DEVICE P load_if(const P* address, bool wanted) {
#ifdef __CUDA_ARCH__
#define REDTUNE_LOAD(type, outputs, address, condition) \
  "{ .reg .pred p; setp.ne.u32 p, " condition ", 0; @p ld.global.nc" type " " outputs ", [" address "]; }"
  const u32 flag = wanted ? 1 : 0;
  if constexpr (sizeof(P) == 16 && alignof(P) == 16) {
    uint4 bits;
    asm volatile(REDTUNE_LOAD(".v4.u32", "{%0, %1, %2, %3}", "%4", "%5")
                 : "=r"(bits.x), "=r"(bits.y), "=r"(bits.z), "=r"(bits.w)
                 : "l"(address), "r"(flag));
    return bit_cast<P>(bits);
  } else if constexpr (sizeof(P) == 8 && alignof(P) == 8) {
    uint2 bits;
    asm volatile(REDTUNE_LOAD(".v2.u32", "{%0, %1}", "%2", "%3")
                 : "=r"(bits.x), "=r"(bits.y)
                 : "l"(address), "r"(flag));
    return bit_cast<P>(bits);
  } else if constexpr (sizeof(P) == 4 && alignof(P) == 4) {
    u32 bits;
    asm volatile(REDTUNE_LOAD(".u32", "%0", "%1", "%2") : "=r"(bits) : "l"(address), "r"(flag));
    return bit_cast<P>(bits);
  } else
#undef REDTUNE_LOAD
#endif
  {
    return wanted ? *address : P{};
  }
}

// A word that other blocks write while this one runs. Each access is whole, and ordered with no other.
// If not `wanted`, all ones.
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

REDTUNE_DEVICE void store_relaxed(u64* address, u64 word) {
#ifdef __CUDA_ARCH__
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" : : "l"(address), "l"(word) : "memory");
#else
  *address = word;
#endif
}

REDTUNE_DEVICE void prefetch_to_l2([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#endif
}

// Starts a 16-byte copy from global to shared memory that passes through no register. Kernels that stage
// have many results to write, so the input goes first when L2 needs room: writes then reach memory in bulk.
REDTUNE_DEVICE void copy_async(void* shared, const void* global) {
#if __CUDA_ARCH__ >= 800
  asm volatile(
      "{ .reg .b64 policy; createpolicy.fractional.L2::evict_first.b64 policy, 1.0;"
      "cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, policy; }"
      :
      : "r"(static_cast<u32>(__cvta_generic_to_shared(shared))), "l"(global)
      : "memory");
#else
  *static_cast<uint4*>(shared) = *static_cast<const uint4*>(global);
#endif
}

// Closes the group of copies that this thread has started since the last call.
REDTUNE_DEVICE void commit_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" : : : "memory");
#endif
}

// Waits for all of this thread's groups but the `Newest`.
template <int Newest>
REDTUNE_DEVICE void await_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" : : "n"(Newest) : "memory");
#endif
}

// Bounds a wait for another block: after eight seconds the kernel traps, and does not hang the GPU.
class Patience {
 public:
  REDTUNE_DEVICE void wait() {
#ifdef __CUDA_ARCH__
    if (++tries_ % 1024 != 0) return;
    u64 nanoseconds;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    const auto milliseconds = static_cast<u32>(nanoseconds >> 20);
    if (tries_ == 1024) start_ = milliseconds;
    if (milliseconds - start_ > 7600) __trap();
#else
    __nanosleep(++tries_ - start_);
#endif
  }

 private:
  u32 tries_ = 0;
  u32 start_ = 0;
};

}  // namespace redtune::detail
