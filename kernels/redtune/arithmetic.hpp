// Float operations that the flags of the including file cannot change. On the GPU, --use_fast_math flushes
// f32 denormals to zero, but leaves inline PTX alone. On the host, -ffast-math regroups sums and assumes that
// there is no NaN or infinity, but cannot see through a volatile.
#pragma once

#include "redtune/elements.hpp"

// Keeps the code for a rare condition out of the usual path.
#define REDTUNE_RARELY(condition) (__builtin_expect((condition) ? 1 : 0, 0) != 0)

namespace redtune {

// NOLINTBEGIN(*-init-variables): the PTX writes each result.

template <class F>
REDTUNE_INLINE F plus(F a, F b) {
#ifdef __CUDA_ARCH__
  if constexpr (is_same<F, float>) {
    float sum;
    asm("add.f32 %0, %1, %2;" : "=f"(sum) : "f"(a), "f"(b));
    return sum;
  } else
#endif
  {
    return opaque(opaque(a) + opaque(b));
  }
}

template <class F>
REDTUNE_INLINE F minus(F a, F b) {
#ifdef __CUDA_ARCH__
  if constexpr (is_same<F, float>) {
    float difference;
    asm("sub.f32 %0, %1, %2;" : "=f"(difference) : "f"(a), "f"(b));
    return difference;
  } else
#endif
  {
    return opaque(opaque(a) - opaque(b));
  }
}

template <class F>
REDTUNE_INLINE F times(F a, F b) {
#ifdef __CUDA_ARCH__
  if constexpr (is_same<F, float>) {
    float product;
    asm("mul.f32 %0, %1, %2;" : "=f"(product) : "f"(a), "f"(b));
    return product;
  } else
#endif
  {
    return opaque(opaque(a) * opaque(b));
  }
}

// a b + c, rounded once. Under -ffast-math, clang would make two operations of a call that it can see.
REDTUNE_INLINE double fused(double a, double b, double c) {
#ifdef __CUDA_ARCH__
  return fma(a, b, c);
#else
  return opaque<double (*)(double, double, double)>(std::fma)(a, b, c);
#endif
}

// Converts an element or a float, keeping denormals.
template <class T>
REDTUNE_INLINE double to_double(T x) {
#ifdef __CUDA_ARCH__
  if constexpr (is_same<Wide<T>, float>) {
    double wide;
    asm("cvt.f64.f32 %0, %1;" : "=d"(wide) : "f"(widen(x)));
    return wide;
  } else
#endif
  {
    return static_cast<double>(widen(x));
  }
}

// The nearest float or double.
template <class F>
REDTUNE_INLINE F round_to(double x) {
#ifdef __CUDA_ARCH__
  if constexpr (is_same<F, float>) {
    float rounded;
    asm("cvt.rn.f32.f64 %0, %1;" : "=f"(rounded) : "d"(x));
    return rounded;
  } else
#endif
  {
    return static_cast<F>(opaque(x));
  }
}

template <class F>
REDTUNE_INLINE F square_root(F x) {
#ifdef __CUDA_ARCH__
  if constexpr (is_same<F, float>) {
    float root;
    asm("sqrt.rn.f32 %0, %1;" : "=f"(root) : "f"(x));
    return root;
  } else
#endif
  {
    return round_to<F>(sqrt(opaque(static_cast<double>(x))));
  }
}

// Comparisons, which are false if either side is NaN.
// NOLINTBEGIN(bugprone-macro-parentheses)
#ifdef __CUDA_ARCH__
#define REDTUNE_COMPARISON(name, symbol, ptx)                                   \
  template <class W>                                                            \
  REDTUNE_INLINE bool name(W a, W b) {                                          \
    if constexpr (is_same<W, float>) {                                          \
      u32 holds;                                                                \
      asm("{ .reg .pred p; setp." ptx ".f32 p, %1, %2; selp.u32 %0, 1, 0, p; }" \
          : "=r"(holds)                                                         \
          : "f"(a), "f"(b));                                                    \
      return holds != 0;                                                        \
    } else {                                                                    \
      return a symbol b;                                                        \
    }                                                                           \
  }
#else
#define REDTUNE_COMPARISON(name, symbol, ptx)      \
  template <class W>                               \
  REDTUNE_INLINE bool name(W a, W b) {             \
    return !is_nan(a) && !is_nan(b) && a symbol b; \
  }
#endif
// NOLINTEND(bugprone-macro-parentheses)
REDTUNE_COMPARISON(is_equal, ==, "eq")
REDTUNE_COMPARISON(is_below, <, "lt")
REDTUNE_COMPARISON(is_at_most, <=, "le")
#undef REDTUNE_COMPARISON

// NOLINTEND(*-init-variables)

template <class F>
REDTUNE_INLINE bool is_finite(F x) {
#ifdef __CUDA_ARCH__
  return fabs(x) < extreme_of<F, true>();
#else
  return (opaque(bit_cast<u64>(static_cast<double>(x))) >> 52 & 0x7ff) != 0x7ff;
#endif
}

#if __CUDA_ARCH__ >= 800
// Gives every lane of a whole warp the total of each value. The values' shuffles overlap.
template <class... Doubles>
REDTUNE_DEVICE void add_across_warp(Doubles&... values) {
  REDTUNE_UNROLL
  for (int gap = 1; gap < static_cast<int>(warp_threads); gap *= 2)
    ((values += __shfl_xor_sync(~0U, values, gap)), ...);
}
#endif

}  // namespace redtune
