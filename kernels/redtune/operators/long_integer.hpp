// Integers of more than 64 bits, for totals that must stay exact. Two's complement, and wrapping.
#pragma once

#include "redtune/arithmetic.hpp"

namespace redtune {

// Stored as 32-bit words, the lowest first, so that a state has no padding for a shuffle or a slot to carry.
template <int Count>
struct alignas(Count == 4 ? 16 : 4) LongInteger {
  static_assert(Count >= 2);
  u32 word[Count];

  // Extends an i64 or a u64.
  template <class Integer>
  static REDTUNE_INLINE LongInteger of(Integer value) {
    const u32 sign = is_signed<Integer> && static_cast<i64>(value) < 0 ? ~0U : 0;
    LongInteger result{{static_cast<u32>(value), static_cast<u32>(static_cast<u64>(value) >> 32)}};
    REDTUNE_UNROLL
    for (int i = 2; i < Count; ++i) result.word[i] = sign;
    return result;
  }

  // Bits [64 i, 64 i + 64), with zeros past the last word.
  REDTUNE_INLINE u64 half(int i) const {
    return (2 * i + 1 < Count ? u64{word[2 * i + 1]} << 32 : 0) | word[2 * i];
  }
};

template <class State>
inline constexpr bool is_long_integer = false;
template <int Count>
inline constexpr bool is_long_integer<LongInteger<Count>> = true;

template <int Count>
REDTUNE_INLINE LongInteger<Count> operator+(LongInteger<Count> a, const LongInteger<Count>& b) {
#ifdef __CUDA_ARCH__
  // Volatile keeps the chain in order, and the compiler itself never sets the carry flag between these.
  asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a.word[0]) : "r"(b.word[0]));
  REDTUNE_UNROLL
  for (int i = 1; i < Count; ++i) asm volatile("addc.cc.u32 %0, %0, %1;" : "+r"(a.word[i]) : "r"(b.word[i]));
#else
  u64 carry = 0;
  for (int i = 0; i < Count; ++i, carry >>= 32) {
    carry += u64{a.word[i]} + b.word[i];
    a.word[i] = static_cast<u32>(carry);
  }
#endif
  return a;
}

#if __CUDA_ARCH__ >= 800
// The hardware adds 32-bit integers across a warp at once. Pieces of 24 bits leave room for the carries.
template <int Count>
REDTUNE_DEVICE LongInteger<Count> total_of_warp(const LongInteger<Count>& own) {
  LongInteger<Count> total{};
  REDTUNE_UNROLL
  for (int place = 0; place < 32 * Count; place += 24) {
    const int i = place / 32;
    const u32 piece =
        __funnelshift_r(own.word[i], i + 1 < Count ? own.word[i + 1] : 0, place % 32) & 0xffffff;
    // Earlier pieces end below bit `place` + 5, so this sum stays within two words.
    const u64 sum = (u64{__reduce_add_sync(~0U, piece)} << place % 32) +
                    (i + 1 < Count ? u64{total.word[i + 1]} << 32 : 0) + total.word[i];
    total.word[i] = static_cast<u32>(sum);
    if (i + 1 < Count) total.word[i + 1] = static_cast<u32>(sum >> 32);
  }
  return total;
}
#endif

}  // namespace redtune
