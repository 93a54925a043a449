// The mean. Each kind of element is added in a state that its sum cannot overflow.
#pragma once

#include "redtune/operators/quotients.hpp"
#include "redtune/operators/scaled_sum.hpp"

namespace redtune {

// f16, and integers of up to 16 bits.
template <class T>
struct NarrowMeanOf : SumOf<T> {
  REDTUNE_INLINE Real<T> finish(Total<T> total, u64 count) const {
    return per_element<Real<T>>(to_double(total), static_cast<double>(count));
  }
};

// f32 and bf16. A pack is added in floats, as f64 arithmetic is scarce on most GPUs, unless that overflows.
template <class T>
struct FloatMeanOf : Adding<double, false> {
  REDTUNE_INLINE double lift(T x) const { return to_double(x); }
  REDTUNE_INLINE T neutral_after(T /*first*/) const { return T{}; }

  template <int N>
  REDTUNE_INLINE double lift_pack(const Pack<T, N>& pack) const {
    const float sum = SumOf<T>{}.lift_pack(pack);
    if (REDTUNE_RARELY(!is_finite(sum))) return lift_tree<0, N>(*this, pack);
    return to_double(sum);
  }

  REDTUNE_INLINE float finish(double total, u64 count) const {
    return per_element<float>(total, static_cast<double>(count));
  }
};

struct DoubleMean : ScaledSum<1> {
  REDTUNE_INLINE double finish(const State& state, u64 count) const {
    const double scaled = per_element<double>(state.sum(), static_cast<double>(count));
    const double mean = times(scaled, power_of_two(state.exponent));
    // Rounding can carry a mean of the largest doubles over to an infinity, whose bits are one more.
    return bit_cast<double>(bit_cast<u64>(mean) - (is_finite(scaled) && !is_finite(mean) ? 1 : 0));
  }
};

// Integers of 32 and 64 bits, whose total is exact.
template <class T>
struct LongMeanOf {
  using State = LongInteger<sizeof(T) / 4 + 2>;
  using Addend = State;
  static constexpr bool order_free = true;

  REDTUNE_INLINE State identity() const { return {}; }
  REDTUNE_INLINE State lift(T x) const { return State::of(static_cast<Total<T>>(x)); }
  REDTUNE_INLINE State combine(const State& a, const State& b) const { return a + b; }
  REDTUNE_INLINE T neutral_after(T /*first*/) const { return 0; }

  template <int N>
  REDTUNE_INLINE State lift_pack(const Pack<T, N>& pack) const {
    if constexpr (sizeof(T) < 8) {
      return State::of(SumOf<T>{}.lift_pack(pack));
    } else {
      return lift_tree<0, N>(*this, pack);
    }
  }

#if __CUDA_ARCH__ >= 800
  REDTUNE_DEVICE State combine_warp(const State& own) const { return total_of_warp(own); }
#endif

  // The low half counts as signed, so that a small negative total is not a difference of two huge doubles.
  REDTUNE_INLINE double finish(const State& state, u64 count) const {
    const auto low = static_cast<i64>(state.half(0));
    const auto high = static_cast<Either<sizeof(T) == 4, int, i64>>(state.half(1) + (low < 0 ? 1 : 0));
    return per_element<double>(static_cast<double>(high) * 0x1p64 + static_cast<double>(low),
                               static_cast<double>(count));
  }
};

template <class T>
using MeanOf = Either<is_same<T, double>, DoubleMean,
                      Either<is_same<T, float> || is_same<T, __nv_bfloat16>, FloatMeanOf<T>,
                             Either<sizeof(T) <= 2, NarrowMeanOf<T>, LongMeanOf<T>>>>;

}  // namespace redtune
