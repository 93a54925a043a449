// The L2 norm. Squares are added in a state that they can neither overflow nor underflow.
#pragma once

#include "redtune/operators/scaled_sum.hpp"

namespace redtune {

template <class T>
using Squares = Either<sizeof(T) == 1, u64, Either<is_same<T, __half>, float, double>>;

// All but f64.
template <class T>
struct PlainNormOf : Adding<Squares<T>, is_same<Squares<T>, Real<T>>> {
  using State = Squares<T>;

  REDTUNE_INLINE State lift(T x) const {
    if constexpr (is_same<State, double>) {
      return to_double(x) * to_double(x);
    } else {
      return static_cast<State>(widen(x) * widen(x));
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

struct DoubleNorm : ScaledSum<2> {
  REDTUNE_INLINE double finish(const State& state, u64 /*count*/) const {
    return times(square_root(state.sum()), power_of_two(state.exponent));
  }
};

template <class T>
using NormOf = Either<is_same<T, double>, DoubleNorm, PlainNormOf<T>>;

}  // namespace redtune
