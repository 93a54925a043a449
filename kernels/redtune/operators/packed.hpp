// Arithmetic on the narrow elements of one 32-bit word. The host forms say what the instructions do.
#pragma once

#include "redtune/arithmetic.hpp"

namespace redtune {

template <class T>
using Word = Pack<T, 4 / sizeof(T)>;

// total + the sum of a's 8- or 16-bit integers, each times its byte of b.
template <class T>
REDTUNE_INLINE int dot(u32 a, u32 b, int total) {
#ifdef __CUDA_ARCH__
  using Int = Either<is_signed<T>, int, u32>;
  if constexpr (sizeof(T) == 1) {
    return static_cast<int>(__dp4a(static_cast<Int>(a), static_cast<Int>(b), static_cast<Int>(total)));
  } else {
    return static_cast<int>(__dp2a_lo(static_cast<Int>(a), static_cast<Int>(b), static_cast<Int>(total)));
  }
#else
  using Byte = Either<is_signed<T>, signed char, unsigned char>;
  for (int i = 0; i < Word<T>::per_unit; ++i) total += Word<T>{{a}}[i] * Word<Byte>{{b}}[i];
  return total;
#endif
}

template <class T, int N>
REDTUNE_INLINE int packed_sum(const Pack<T, N>& pack) {
  int total = 0;
  REDTUNE_UNROLL
  for (const u32 word : pack.unit) total = dot<T>(word, 0x01010101, total);
  return total;
}

template <class T, int N>
REDTUNE_INLINE int packed_squares(const Pack<T, N>& pack) {
  static_assert(sizeof(T) == 1);
  int total = 0;
  REDTUNE_UNROLL
  for (const u32 word : pack.unit) total = dot<T>(word, word, total);
  return total;
}

// Counts the non-zero elements in a word. Adding all ones to an element's low bits carries into its top bit
// unless they are zero. A float's own top bit is its sign, and is left out so that -0 does not count.
template <class T>
REDTUNE_INLINE int count_nonzero(u32 word) {
  constexpr u32 low = sizeof(T) == 1 ? 0x7f7f7f7fU : 0x7fff7fffU;
  const u32 flags = (((word & low) + low) | (is_float<T> ? 0 : word)) & ~low;
#ifdef __CUDA_ARCH__
  return __popc(flags);
#else
  return __builtin_popcount(flags);
#endif
}

// The higher or the lower of two numbers; NaN if either is.
template <bool Highest, class W>
REDTUNE_INLINE W pick(W a, W b) {
#if __CUDA_ARCH__ >= 800
  if constexpr (is_same<W, float>) {
    float result;  // NOLINT(*-init-variables)
    if constexpr (Highest) {
      asm("max.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
    } else {
      asm("min.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
    }
    return result;
  } else
#endif
  {
    return (Highest ? is_below(b, a) : is_below(a, b)) || is_nan(a) ? a : b;
  }
}

// pick() on both halves of a word. T is a 16-bit type.
template <bool Highest, class T>
REDTUNE_INLINE u32 pick_pairs(u32 a, u32 b) {
#ifdef __CUDA_ARCH__
  // Before sm_80 the toolkit compares half floats as floats, which may flush denormals.
  if constexpr (is_half<T> && __CUDA_ARCH__ >= 800) {
    using Pair = Either<is_same<T, __half>, __half2, __nv_bfloat162>;
    const auto x = bit_cast<Pair>(a);
    const auto y = bit_cast<Pair>(b);
    return bit_cast<u32>(Highest ? __hmax2_nan(x, y) : __hmin2_nan(x, y));
  } else if constexpr (!is_half<T> && is_signed<T>) {
    return Highest ? __vmaxs2(a, b) : __vmins2(a, b);
  } else if constexpr (!is_half<T>) {
    return Highest ? __vmaxu2(a, b) : __vminu2(a, b);
  } else
#endif
  {
    const auto half = [&](int i) -> u32 {
      return bit_cast<unsigned short>(
          narrow<T>(pick<Highest>(widen(Word<T>{{a}}[i]), widen(Word<T>{{b}}[i]))));
    };
    return half(0) | half(1) << 16;
  }
}

// The highest or the lowest element of a pack. Bytes have no packed maximum, but 16-bit numbers order by
// their high byte first: so the word as it is serves for the odd bytes, and shifted up for the even ones.
template <bool Highest, class T, int N>
REDTUNE_INLINE Wide<T> packed_pick(const Pack<T, N>& pack) {
  using Half = Either<sizeof(T) == 2, T, Either<is_signed<T>, short, unsigned short>>;
  u32 best = pack.unit[0];
  REDTUNE_UNROLL
  for (int i = 0; i < Pack<T, N>::units; ++i) {
    if (i > 0) best = pick_pairs<Highest, Half>(best, pack.unit[i]);
    if constexpr (sizeof(T) == 1) best = pick_pairs<Highest, Half>(best, pack.unit[i] << 8);
  }
  const Word<T> both{{pick_pairs<Highest, Half>(best, best << 16)}};
  return widen(both[Word<T>::per_unit - 1]);
}

}  // namespace redtune
