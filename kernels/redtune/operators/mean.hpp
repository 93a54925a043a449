// The mean. Each kind of element is added in a state that its sum cannot overflow.
#pragma once

#include "redtune/operators/quotients.hpp"
#include "redtune/operators/sums.hpp"

namespace redtune {

// For f16 and integers of up to 16 bits, whose plain sum cannot overflow.
template <class T>
struct NarrowMeanOf : SumOf<T> {
  REDTUNE_INLINE Real<T> finish(Total<T> total, u64 count) const {
    return per_element<Real<T>>(to_double(total), static_cast<double>(count));
  }
};

// For bf16, f32 and f64. A second sum, of the elements times 2^-64, is used if the plain one overflows. What
// the second loses to underflow is then far too small to matter.
template <class T>
struct FloatMeanOf : ParallelSums<Real<T>, 2> {
  using F = Real<T>;
  using State = typename FloatMeanOf::ParallelSums::State;
  // A float has 16 more bits at its low end than a bf16. Scaling by that much is exact, and no pack then
  // overflows, so the second sum can start from the first.
  static constexpr F first_scale = is_half<T> ? 0x1p-16F : 1;
  static constexpr F second_scale = 0x1p-64F;

  // One double holds both float sums, and needs no compensation.
  struct InOneDouble {
    double total;

    REDTUNE_INLINE void start(const FloatMeanOf& /*op*/) { total = 0; }
    REDTUNE_INLINE void add(const FloatMeanOf& /*op*/, const State& more) {
      const bool fits = is_finite(more.sum[0]);
      total +=
          times(to_double(fits ? more.sum[0] : more.sum[1]), fits ? 1 : double{first_scale / second_scale});
    }
    REDTUNE_INLINE State state() const {
      return {{round_to<F>(total), round_to<F>(total * (second_scale / first_scale))}};
    }
  };
  using Running = Either<is_same<F, float>, InOneDouble, typename FloatMeanOf::ParallelSums::Running>;

  REDTUNE_INLINE State lift(T x) const { return lift_pack(Pack<T, 1>{{x}}); }
  REDTUNE_INLINE T neutral_after(T /*first*/) const { return T{}; }

  template <int N>
  REDTUNE_INLINE State lift_pack(const Pack<T, N>& pack) const {
    if constexpr (is_half<T>) {
      const F sum = scaled_sum(pack, first_scale);
      return {{sum, times(sum, second_scale / first_scale)}};
    } else {
      return {{SumOf<T>{}.lift_pack(pack), scaled_sum(pack, second_scale)}};
    }
  }

  REDTUNE_INLINE F finish(const State& state, u64 count) const {
    const auto n = static_cast<double>(count);
    if (REDTUNE_RARELY(!is_finite(state.sum[0]))) {
      const F mean = per_element<F>(to_double(state.sum[1]), n, 1 / second_scale);
      // Rounding can carry a mean of the largest floats over to an infinity, whose bits are one more.
      return bit_cast<F>(bit_cast<BitsOf<F>>(mean) - (is_finite(state.sum[1]) && !is_finite(mean) ? 1 : 0));
    }
    return per_element<F>(to_double(state.sum[0]), n, 1 / first_scale);
  }

 private:
  template <int N>
  static REDTUNE_INLINE F scaled_sum(const Pack<T, N>& pack, F scale) {
    F sum = times(widen(pack[0]), scale);
    REDTUNE_UNROLL
    for (int i = 1; i < N; ++i) sum = plus(sum, times(widen(pack[i]), scale));
    return sum;
  }
};

// For integers of 32 and 64 bits, whose total is kept exact.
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
    auto total = static_cast<double>(low);
    if (sizeof(T) == 8 || REDTUNE_RARELY(count >> 31 != 0)) {
      const auto high = static_cast<Either<sizeof(T) == 4, int, i64>>(state.half(1) + (low < 0 ? 1 : 0));
      total += static_cast<double>(high) * 0x1p64;
    }
    return per_element<double>(total, static_cast<double>(count));
  }
};

template <class T>
using MeanOf = Either<is_float<T> && !is_same<T, __half>, FloatMeanOf<T>,
                      Either<sizeof(T) <= 2, NarrowMeanOf<T>, LongMeanOf<T>>>;

}  // namespace redtune
