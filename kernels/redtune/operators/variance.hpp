// The variance: which operator serves which element type, and the range of f64.
#pragma once

#include "redtune/operators/float_variance.hpp"
#include "redtune/operators/integer_variance.hpp"
#include "redtune/operators/scaled_sum.hpp"

namespace redtune {

// Once an output has a huge element, all of it is shrunk by a power of two, so that no sum of squares
// overflows. Whatever then underflows is too small to show beside that element. A state marks this by a
// negative count.
struct DoubleVar {
  using Inner = FloatVarOf<double>;
  using State = FineMoments;
  static constexpr int huge_exponent = 1023 + 480;  // Biased.
  static constexpr int shrink_exponent = 544;

  static REDTUNE_INLINE double shrink(double x) { return times(x, power_of_two(-shrink_exponent)); }
  static REDTUNE_INLINE bool is_shrunk(const State& state) { return bit_cast<i64>(state.count) < 0; }

  static REDTUNE_INLINE void shrink(PivotSums& sums) {
    sums = {shrink(sums.pivot), shrink(sums.distances), shrink(shrink(sums.squares)),
            shrink(shrink(sums.settled))};
  }

  // As Inner takes it.
  static REDTUNE_INLINE State unmarked(State state, bool shrunk) {
    if (REDTUNE_RARELY(shrunk && !is_shrunk(state))) {
      state = {state.count, shrink(state.base), shrink(state.rest), shrink(shrink(state.deviation))};
    }
    state.count = fabs(state.count);
    return state;
  }

  static REDTUNE_INLINE State marked(State state, bool shrunk) {
    state.count = bit_cast<double>(bit_cast<u64>(state.count) | (shrunk ? u64{1} << 63 : 0));
    return state;
  }

  template <int N>
  struct Accumulator {
    Inner::Accumulator<N> inner;
    bool shrunk;

    REDTUNE_INLINE void start(const DoubleVar& /*op*/) { *this = {}; }
    REDTUNE_INLINE void add_first(const Pack<double, N>& pack, u32 elements) {
      inner.add_first(in_range(pack, elements), elements);
    }
    REDTUNE_INLINE void add(const DoubleVar& /*op*/, const Pack<double, N>& pack, i64 index, i64 step) {
      inner.add({}, in_range(pack, N), index, step);
    }
    REDTUNE_INLINE State state(i64 step) const { return marked(inner.state(step), shrunk); }

    REDTUNE_INLINE Pack<double, N> in_range(Pack<double, N> pack, u32 elements) {
      if (REDTUNE_RARELY(shrunk || highest_exponent(pack, elements) >= huge_exponent)) {
        if (!shrunk) shrink(inner.sums);
        shrunk = true;
        REDTUNE_UNROLL
        for (double& x : pack.unit) x = shrink(x);
      }
      return pack;
    }
  };

  struct Running {
    Inner::Running inner;
    bool shrunk;

    REDTUNE_INLINE void start(const DoubleVar& /*op*/) { *this = {}; }
    REDTUNE_INLINE void add(const DoubleVar& /*op*/, const State& more) {
      if (REDTUNE_RARELY(is_shrunk(more) && !shrunk)) {
        shrink(inner.sums);
        shrunk = true;
      }
      inner.add({}, unmarked(more, shrunk));
    }
    REDTUNE_INLINE State state() const { return marked(inner.state(), shrunk); }
  };

  REDTUNE_INLINE State identity() const { return {}; }

  REDTUNE_INLINE State lift(double x) const {
    const bool huge = biased_exponent(x) >= huge_exponent;
    return marked(Inner{}.lift(huge ? shrink(x) : x), huge);
  }

  REDTUNE_INLINE State combine(const State& a, const State& b) const {
    const bool shrunk = is_shrunk(a) || is_shrunk(b);
    return marked(unmarked(a, shrunk).joined(unmarked(b, shrunk)), shrunk);
  }

#if __CUDA_ARCH__ >= 800
  REDTUNE_DEVICE State combine_warp(const State& own) const {
    const bool shrunk = __any_sync(~0U, is_shrunk(own) ? 1 : 0) != 0;
    return marked(Inner{}.combine_warp(unmarked(own, shrunk)), shrunk);
  }
#endif

  // Rounding among denormal squares can leave a deviation just below zero.
  REDTUNE_INLINE double finish(const State& state, u64 /*count*/) const {
    const double factor = power_of_two(is_shrunk(state) ? shrink_exponent : 0);
    return times(times(per_element<double>(fabs(state.deviation), fabs(state.count)), factor), factor);
  }
};

template <class T>
using VarOf = Either<is_same<T, double>, DoubleVar, Either<is_float<T>, FloatVarOf<T>, IntegerVarOf<T>>>;

}  // namespace redtune
