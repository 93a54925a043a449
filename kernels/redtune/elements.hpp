// Element types: their limits, the register types that they are computed in, and packs of them.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#ifndef __CUDACC_RTC__  // NVRTC has fabs, fma, sqrt and memcpy built in.
#include <cmath>
#include <cstring>
#endif

#include "redtune/base.hpp"

namespace redtune {

template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

template <bool Condition, class Then, class Else>
struct Choose {
  using Type = Then;
};
template <class Then, class Else>
struct Choose<false, Then, Else> {
  using Type = Else;
};
template <bool Condition, class Then, class Else>
using Either = typename Choose<Condition, Then, Else>::Type;

template <class T>
inline constexpr bool is_half = is_same<T, __half> || is_same<T, __nv_bfloat16>;
template <class T>
inline constexpr bool is_float = is_half<T> || is_same<T, float> || is_same<T, double>;

template <class T>
inline constexpr bool is_signed = static_cast<Either<is_float<T>, int, T>>(-1) < 1;

// The narrowest register type that holds every T.
template <class T>
using Wide = Either<is_half<T>, float, Either<(sizeof(T) < 4), int, T>>;

// The unsigned integer of T's size.
template <class T>
using BitsOf = Either<sizeof(T) <= 2, Either<sizeof(T) == 1, unsigned char, unsigned short>,
                      Either<sizeof(T) == 4, u32, u64>>;

// The type of a mean, a variance or a norm.
template <class T>
using Real = Either<is_float<T> && sizeof(T) <= 4, float, double>;

template <class To, class From>
REDTUNE_INLINE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof(To));
  return to;
}

// `x` itself, about which the host compiler may assume nothing. See arithmetic.hpp.
template <class Number>
REDTUNE_INLINE Number opaque(Number x) {
#ifdef __CUDA_ARCH__
  return x;
#else
  const volatile Number copy = x;
  return copy;
#endif
}

template <class T>
REDTUNE_INLINE Wide<T> widen(T x) {
  if constexpr (is_same<T, __half>) {
    return __half2float(x);
  } else if constexpr (is_same<T, __nv_bfloat16>) {
    return __bfloat162float(x);
  } else {
    return x;  // NOLINT(*-signed-char-misuse): i8 is a number.
  }
}

template <class T>
REDTUNE_INLINE T narrow(Wide<T> x) {
  if constexpr (is_same<T, __half>) {
    return __float2half(x);
  } else if constexpr (is_same<T, __nv_bfloat16>) {
    return __float2bfloat16(x);
  } else {
    return static_cast<T>(x);
  }
}

// The highest or the lowest T; infinite for floats.
template <class T, bool Highest>
REDTUNE_INLINE Wide<T> extreme_of() {
  if constexpr (is_same<T, double>) {
    return bit_cast<double>(opaque(Highest ? 0x7ff0000000000000ULL : 0xfff0000000000000ULL));
  } else if constexpr (is_float<T>) {
    return bit_cast<float>(opaque(Highest ? 0x7f800000U : 0xff800000U));
  } else {
    constexpr auto highest = static_cast<T>(~u64{0} >> (64 - 8 * sizeof(T) + (is_signed<T> ? 1 : 0)));
    return widen(Highest ? highest : static_cast<T>(~highest));
  }
}

template <class T>
REDTUNE_INLINE bool is_nan(T x) {
#ifndef __CUDA_ARCH__
  if constexpr (is_float<T>) {
    return opaque(bit_cast<u64>(static_cast<double>(widen(x)))) << 1 > 0xffe0000000000000ULL;
  } else
#endif
  {
    return x != x;  // NOLINT(misc-redundant-expression)
  }
}

// N elements that one load brings. Narrow ones are kept in whole words, so that the compiler does not
// spread them over a register each, and packed arithmetic can take them as they are.
template <class T, int N>
struct alignas(N == 1 ? alignof(T) : lesser<u64>(sizeof(T) * N, vector_bytes)) Pack {
  static constexpr bool packed = sizeof(T) < 4 && N * sizeof(T) >= 4;
  static constexpr int units = packed ? static_cast<int>(N * sizeof(T) / 4) : N;
  static constexpr int per_unit = N / units;
  using Bits = BitsOf<T>;

  Either<packed, u32, T> unit[units];

  REDTUNE_INLINE T operator[](int i) const {
    if constexpr (packed) {
      return bit_cast<T>(static_cast<Bits>(unit[i / per_unit] >> (i % per_unit * 8 * sizeof(T))));
    } else {
      return unit[i];
    }
  }

  // A copy with `filler` in place of all but the first `count` elements. `count` is from 1 to N - 1.
  REDTUNE_INLINE Pack padded(u32 count, T filler) const {
    Pack result = *this;
    REDTUNE_UNROLL
    for (int i = 0; i < units; ++i) {
      const int kept = static_cast<int>(count) - i * per_unit;
      if constexpr (packed) {
        const u32 fillers = bit_cast<Bits>(filler) * (sizeof(T) == 1 ? 0x01010101U : 0x00010001U);
        const u32 mask = kept >= per_unit ? 0 : ~0U << greater(kept, 0) * 8 * sizeof(T);
        result.unit[i] = (unit[i] & ~mask) | (fillers & mask);
      } else if (i == N - 1 || (i > 0 && kept <= 0)) {
        result.unit[i] = filler;
      }
    }
    return result;
  }
};

}  // namespace redtune
