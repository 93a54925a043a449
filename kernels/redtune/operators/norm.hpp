// The L2 norm. Squares are added in a state that they can neither overflow nor underflow.
#pragma once

#include "redtune/operators/sums.hpp"

namespace redtune {

template <class T>
using Squares = Either<sizeof(T) == 1, u64, Either<is_same<T, __half>, float, double>>;

// For every type but f64: the state is wide enough for a plain sum of squares.
template <class T>
struct PlainNormOf : Adding<Squares<T>, is_same<Squares<T>, Real<T>>> {
  using State = Squares<T>;

  REDTUNE_INLINE State lift(T x) const {
    if constexpr (is_same<State, double>) {
      return to_double(x) * to_double(x);
    } else {
      const Wide<T> square = widen(x) * widen(x);
      return static_cast<State>(square);
    }
  }
  REDTUNE_INLINE T neutral_after(T /*first*/) const { return T{}; }

  template <int N>
  REDTUNE_INLINE State lift_pack(const Pack<T, N>& pack) const {
    if constexpr (Pack<T, N>::packed && sizeof(T) == 1) {
      return static_cast<u32>(packed_squares(pack));
    } else {
      return lift_tree<0, N>(*this, pack);
    }
  }

  REDTUNE_INLINE Real<T> finish(State total, u64 /*count*/) const {
    if constexpr (is_same<State, float>) {
      return square_root(total);
    } else {
      return round_to<Real<T>>(square_root(static_cast<double>(total)));
    }
  }
};

// The squares of doubles span twice a double's exponents, so they are added at three scales, as in Blue's
// algorithm. Where the plain sum is of ordinary size, what it lost to underflow is too small to matter.
struct DoubleNorm : ParallelSums<double, 3> {
  static constexpr double step = 0x1p600;

  REDTUNE_INLINE State lift(double x) const {
    const double enlarged = times(x, step);
    const double shrunk = times(x, 1 / step);
    return {{enlarged * enlarged, x * x, shrunk * shrunk}};
  }
  REDTUNE_INLINE double neutral_after(double /*first*/) const { return 0; }

  REDTUNE_INLINE double finish(const State& state, u64 /*count*/) const {
    const bool tiny = is_below(state.sum[1], 0x1p-900);
    const double outer = tiny ? state.sum[0] : state.sum[2];
    const bool ordinary = !tiny && is_finite(state.sum[1]);
    const double scale = tiny ? 1 / step : step;
    return times(square_root(ordinary ? state.sum[1] : outer), ordinary ? 1 : scale);
  }
};

template <class T>
using NormOf = Either<is_same<T, double>, DoubleNorm, PlainNormOf<T>>;

}  // namespace redtune
