// The variance of floats, in one pass and in doubles. No step subtracts two large rounded sums, so a large
// mean costs no digits.
#pragma once

#include "redtune/operator.hpp"
#include "redtune/operators/quotients.hpp"

namespace redtune {

// For a result in float.
struct Moments {
  double count;
  double mean;
  double deviation;  // The sum of squared distances from the mean.

  static REDTUNE_INLINE Moments around(double pivot, double shift, double count, double deviation) {
    return {count, plus(pivot, shift), deviation};
  }
  REDTUNE_INLINE double nearest_mean() const { return mean; }
  REDTUNE_INLINE double mean_past(double pivot) const { return minus(mean, pivot); }

  // Chan, Golub and LeVeque's update.
  REDTUNE_INLINE Moments joined(const Moments& b) const {
    const double both = count + b.count;
    const double distance = b.mean_past(mean);
    const double shift = times(distance, b.count * share_of(both));
    return {both, count == 0 ? b.mean : mean + shift, deviation + b.deviation + shift * count * distance};
  }
};

// For a result in double. The elements may differ only in their last bits, so the mean needs more than they
// have: it is `base + rest`, not rounded.
struct FineMoments {
  double count;
  double base;
  double rest;
  double deviation;

  static REDTUNE_INLINE FineMoments around(double pivot, double shift, double count, double deviation) {
    return {count, pivot, shift, deviation};
  }
  REDTUNE_INLINE double nearest_mean() const { return plus(base, rest); }
  REDTUNE_INLINE double mean_past(double pivot) const { return plus(minus(base, pivot), rest); }

  // The same update, measured from the fuller side, whose mean moves least.
  REDTUNE_INLINE FineMoments joined(const FineMoments& b) const {
    const double pivot = count < b.count ? b.nearest_mean() : nearest_mean();
    const double own = mean_past(pivot);
    const double other = b.mean_past(pivot);
    const double share = share_of(count + b.count);
    const double distance = minus(other, own);
    return {count + b.count, pivot, (count * own + b.count * other) * share,
            deviation + b.deviation + times(count * b.count * share, distance) * distance};
  }
};

// Sums of distances from a pivot, which need no division. An outlier for a pivot costs as many bits as the
// count has, so the pivot has to follow the mean as the count grows.
struct PivotSums {
  double pivot;
  double distances;
  double squares;
  double settled;  // The squares from before the pivot last moved, kept apart so that rounding stays small.

  template <class M>
  REDTUNE_INLINE void add(const M& more) {
    const double distance = more.mean_past(pivot);
    const double weighted = times(more.count, distance);
    distances += weighted;
    squares += more.deviation + weighted * distance;
  }

  template <class M>
  REDTUNE_INLINE M moments(double count) const {
    const double shift = times(distances, share_of(count));
    return M::around(pivot, shift, count, settled + minus(squares, shift * distances));
  }

  // What the rounded mean misses stays in `distances`.
  REDTUNE_INLINE void recentre(double count) {
    const double mean = moments<Moments>(count).mean;
    const double shift = minus(mean, pivot);
    const double rest = minus(distances, count * shift);
    *this = {mean, rest, 0, settled + minus(squares, shift * (distances + rest))};
  }
};

// The squares of f64 elements must fit in a double; variance.hpp sees to that.
template <class T>
struct FloatVarOf {
  static constexpr bool fine = is_same<T, double>;
  using State = Either<fine, FineMoments, Moments>;

  template <int N>
  struct Accumulator {
    PivotSums sums;
    u64 count;

    REDTUNE_INLINE void start(const FloatVarOf& /*op*/) { *this = {}; }
    REDTUNE_INLINE void add_first(const Pack<T, N>& pack, u32 elements) {
      if (count == 0) sums.pivot = to_double(pack[0]);
      REDTUNE_UNROLL
      for (u32 i = 0; i < N; ++i) {
        const double distance = i < elements ? minus(to_double(pack[i]), sums.pivot) : 0;
        sums.distances += distance;
        sums.squares += distance * distance;
      }
      count += elements;
    }
    REDTUNE_INLINE void add(const FloatVarOf& /*op*/, const Pack<T, N>& pack, i64 /*index*/, i64 /*step*/) {
      add_first(pack, N);
      // A result in float has bits to spare.
      if (fine ? count % 256 == 32 : count % 4096 == 0) sums.recentre(static_cast<double>(count));
    }
    REDTUNE_INLINE State state(i64 /*step*/) const { return sums.moments<State>(static_cast<double>(count)); }
  };

  struct Running {
    PivotSums sums;
    double count;
    double centred;  // The count when the pivot last moved.

    REDTUNE_INLINE void start(const FloatVarOf& /*op*/) { *this = {}; }
    REDTUNE_INLINE void add(const FloatVarOf& /*op*/, State more) {
      // The pivot of a few elements says nothing of many more.
      if (fine && REDTUNE_RARELY(count > 0 && more.count > 4 * count)) {
        more = more.joined(state());
        count = 0;
      }
      if (count == 0) *this = {{more.nearest_mean(), 0, 0, 0}, 0, more.count};
      sums.add(more);
      count += more.count;
      if (count - centred > lesser(16 * centred, fine ? 4096.0 : 65536.0)) sums.recentre(centred = count);
    }
    REDTUNE_INLINE State state() const { return sums.moments<State>(count); }
  };

  REDTUNE_INLINE State identity() const { return {}; }
  REDTUNE_INLINE State combine(const State& a, const State& b) const { return a.joined(b); }

  REDTUNE_INLINE State lift(T x) const {
    const double value = to_double(x);
    return State::around(value, -0.0, 1, times(value, 0));  // NaN for an infinity.
  }

#if __CUDA_ARCH__ >= 800
  // Three plain sums, in place of five updates in a row. The pivot is the mean of the lane with the most
  // elements, so it costs five bits at most.
  REDTUNE_DEVICE State combine_warp(const State& own) const {
    constexpr u32 all = ~0U;
    const auto size = static_cast<u32>(__double2hiint(own.count));
    const int fullest = __ffs(static_cast<int>(__ballot_sync(all, size == __reduce_max_sync(all, size)))) - 1;
    PivotSums sums{__shfl_sync(all, own.nearest_mean(), fullest), -0.0, -0.0, -0.0};
    sums.add(own);
    double count = own.count;
    add_across_warp(count, sums.distances, sums.squares);
    return sums.moments<State>(count);
  }
#endif

  REDTUNE_INLINE Real<T> finish(const State& state, u64 /*count*/) const {
    return per_element<Real<T>>(state.deviation, state.count);
  }
};

}  // namespace redtune
