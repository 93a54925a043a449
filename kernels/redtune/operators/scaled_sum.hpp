// Sums of doubles, or of their squares, that may lie outside a double's range. Elements are scaled by a power
// of two, which rounds nothing, and the state keeps its exponent.
#pragma once

#include "redtune/operators/sums.hpp"

namespace redtune {

// The highest biased exponent among a pack's first `count` elements.
template <int N>
REDTUNE_INLINE int highest_exponent(const Pack<double, N>& pack, u32 count = N) {
  int highest = 0;
  REDTUNE_UNROLL
  for (u32 i = 0; i < N; ++i) highest = greater(highest, i < count ? biased_exponent(pack[i]) : 0);
  return highest;
}

// Adds x^Power, for a Power of 1 or 2.
template <int Power>
struct ScaledSum {
  // The sum of (x / 2^exponent)^Power. It is kept in halves, so that the state has no padding.
  struct State {
    u32 low;
    u32 high;
    int exponent;

    REDTUNE_INLINE double sum() const { return bit_cast<double>(u64{high} << 32 | low); }
  };
  using Addend = State;

  // Squares are taken near 1. Plain elements are scaled only if 2^56 of them could overflow.
  static constexpr int least_exponent = Power == 1 ? 0 : -1022;
  static constexpr int headroom = Power == 1 ? 960 : 0;

  static REDTUNE_INLINE State state_of(double sum, int exponent) {
    const auto bits = bit_cast<u64>(sum);
    return {static_cast<u32>(bits), static_cast<u32>(bits >> 32), exponent};
  }

  // A sum for a higher exponent. The factor stops short of 0, which would make NaN of an infinity; by then
  // the sum is far too small to matter.
  static REDTUNE_INLINE double rescaled(double sum, int from, int to) {
    return times(sum, power_of_two(greater(Power * (from - to), -1022)));
  }

  struct Running {
    Adding<double>::Running kahan;
    int exponent;

    REDTUNE_INLINE void start(const ScaledSum& /*op*/) { *this = {{0, 0}, least_exponent}; }
    REDTUNE_INLINE void add(const ScaledSum& /*op*/, const State& more) {
      const int top = greater(exponent, more.exponent);
      *this = {{rescaled(kahan.total, exponent, top), rescaled(kahan.excess, exponent, top)}, top};
      kahan.add({}, rescaled(more.sum(), more.exponent, top));
    }
    REDTUNE_INLINE State state() const { return state_of(kahan.total, exponent); }
  };

  REDTUNE_INLINE State identity() const { return state_of(0, least_exponent); }
  REDTUNE_INLINE State lift(double x) const { return lift_pack(Pack<double, 1>{{x}}); }
  REDTUNE_INLINE double neutral_after(double /*first*/) const { return 0; }

  template <int N>
  REDTUNE_INLINE State lift_pack(const Pack<double, N>& pack) const {
    const int exponent = lesser(greater(highest_exponent(pack) - 1023 - headroom, +least_exponent), 1022);
    Pack<double, N> terms;
    REDTUNE_UNROLL
    for (int i = 0; i < N; ++i) {
      const double x = times(pack[i], power_of_two(-exponent));
      terms.unit[i] = Power == 1 ? x : x * x;
    }
    return state_of(lift_tree<0, N>(SumOf<double>{}, terms), exponent);
  }

  REDTUNE_INLINE State combine(const State& a, const State& b) const {
    const int top = greater(a.exponent, b.exponent);
    return state_of(rescaled(a.sum(), a.exponent, top) + rescaled(b.sum(), b.exponent, top), top);
  }

#if __CUDA_ARCH__ >= 800
  REDTUNE_DEVICE State combine_warp(const State& own) const {
    const int top = __reduce_max_sync(~0U, own.exponent);
    double sum = rescaled(own.sum(), own.exponent, top);
    add_across_warp(sum);
    return state_of(sum, top);
  }
#endif
};

}  // namespace redtune
