// Integer names and small helpers for host and device. NVRTC has no standard library, so device
// headers include nothing else from outside the toolkit.
#pragma once

#ifdef __CUDACC_VER_MAJOR__
#define REDTUNE_CUDA_VERSION (__CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__)
#else
#define REDTUNE_CUDA_VERSION 0
#endif

// nvcc stops after an #error. A host compiler goes on into hundreds more, and stops only for a missing file.
#if REDTUNE_CUDA_VERSION != 0 && REDTUNE_CUDA_VERSION < 1204
#error "redtune needs CUDA 12.4 or later"
#elif __cplusplus < 201703L && defined(__CUDACC__)
#error "redtune needs C++17 or later: pass -std=c++17"
#elif __cplusplus < 201703L
#include "redtune needs C++17 or later: pass -std=c++17"
#endif

#ifdef __CUDACC__
#define REDTUNE_INLINE __host__ __device__ __forceinline__
#define REDTUNE_DEVICE __device__ __forceinline__
#define REDTUNE_UNROLL _Pragma("unroll")
#define REDTUNE_NO_UNROLL _Pragma("unroll 1")
#else
#define REDTUNE_INLINE inline
#define REDTUNE_DEVICE inline
#define REDTUNE_UNROLL
#define REDTUNE_NO_UNROLL
#endif
#if defined(__CUDACC__) && !defined(__CUDA_ARCH__)  // nvcc hands unknown pragmas to the host compiler
#undef REDTUNE_UNROLL
#undef REDTUNE_NO_UNROLL
#define REDTUNE_UNROLL
#define REDTUNE_NO_UNROLL
#endif

namespace redtune {

using u32 = unsigned int;
#if defined(__LP64__)  // The same types as std::int64_t and std::uint64_t.
using i64 = long;
using u64 = unsigned long;
#else
using i64 = long long;
using u64 = unsigned long long;
#endif

inline constexpr u32 warp_threads = 32;
inline constexpr u32 vector_bytes = 16;

template <class T>
REDTUNE_INLINE constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
REDTUNE_INLINE constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

REDTUNE_INLINE constexpr u64 divide_up(u64 a, u64 b) { return a / b + (a % b != 0 ? 1 : 0); }
REDTUNE_INLINE constexpr u64 round_up(u64 a, u64 b) { return divide_up(a, b) * b; }
REDTUNE_INLINE constexpr bool is_power_of_two(u64 a) { return a != 0 && (a & (a - 1)) == 0; }

}  // namespace redtune
