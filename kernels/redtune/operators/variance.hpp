// Variance in one pass. No step subtracts two large rounded sums, so a large mean costs no digits.
#pragma once

#include "redtune/operator.hpp"
#include "redtune/operators/packed.hpp"
#include "redtune/operators/quotients.hpp"

namespace redtune {

struct Moments {
  double count;
  double mean;
  double deviation;  // The sum of squared distances from the mean.
};

// Sums of distances from a pivot, which need no division. An outlier for a pivot costs as many bits as the
// count has, so the pivot has to follow the mean as the count grows.
struct PivotSums {
  double pivot;
  double distances;
  double squares;
  double settled;  // The squares from before the pivot last moved, kept apart so that rounding stays small.

  REDTUNE_INLINE Moments moments(double count) const {
    const double shift = distances * share_of(count);
    return {count, pivot + shift, settled + (squares - shift * distances)};
  }

  // What the rounded mean misses stays in `distances`.
  REDTUNE_INLINE void recentre(double count) {
    const double mean = moments(count).mean;
    const double shift = mean - pivot;
    const double rest = distances - count * shift;
    *this = {mean, rest, 0, settled + (squares - shift * (distances + rest))};
  }
};

template <class T>
struct PivotVarOf {
  using State = Moments;

  template <int N>
  struct Accumulator {
    PivotSums sums;
    u64 count;

    REDTUNE_INLINE void start(const PivotVarOf& /*op*/) { *this = {}; }
    REDTUNE_INLINE void add_first(const Pack<T, N>& pack, u32 elements) {
      if (count == 0) sums.pivot = static_cast<double>(widen(pack[0]));
      REDTUNE_UNROLL
      for (u32 i = 0; i < N; ++i) {
        const double distance = i < elements ? static_cast<double>(widen(pack[i])) - sums.pivot : 0;
        sums.distances += distance;
        sums.squares += distance * distance;
      }
      count += elements;
    }
    REDTUNE_INLINE void add(const PivotVarOf& /*op*/, const Pack<T, N>& pack, i64 /*index*/, i64 /*step*/) {
      add_first(pack, N);
      // A result in float has bits to spare.
      if (is_same<Real<T>, float> ? count % 4096 == 0 : count % 256 == 32) {
        sums.recentre(static_cast<double>(count));
      }
    }
    REDTUNE_INLINE Moments state(i64 /*step*/) const { return sums.moments(static_cast<double>(count)); }
  };

  struct Running {
    PivotSums sums;
    double count;
    double centred;  // The count when the pivot last moved.

    REDTUNE_INLINE void start(const PivotVarOf& /*op*/) { *this = {}; }
    REDTUNE_INLINE void add(const PivotVarOf& /*op*/, const Moments& more) {
      if (count == 0) {
        *this = {{more.mean, 0, 0, more.deviation}, more.count, more.count};
        return;
      }
      const double distance = more.mean - sums.pivot;
      count += more.count;
      sums.distances += more.count * distance;
      sums.squares += more.deviation + more.count * distance * distance;
      if (count - centred >= lesser(16 * centred, 65536.0)) sums.recentre(centred = count);
    }
    REDTUNE_INLINE Moments state() const { return sums.moments(count); }
  };

  REDTUNE_INLINE Moments identity() const { return {0, 0, 0}; }

  REDTUNE_INLINE Moments lift(T x) const {
    const auto value = static_cast<double>(widen(x));
    return {1, value, is_float<T> ? value * 0 : 0};  // NaN for an infinity.
  }

  // Chan, Golub and LeVeque's update.
  REDTUNE_INLINE Moments combine(const Moments& a, const Moments& b) const {
    const double count = a.count + b.count;
    const double distance = b.mean - a.mean;
    const double shift = distance * (b.count * share_of(count));
    return {count, a.count == 0 ? b.mean : a.mean + shift,
            a.deviation + b.deviation + shift * a.count * distance};
  }

#if __CUDA_ARCH__ >= 800
  // Three plain sums, in place of five updates in a row. The pivot is the mean of the lane with the most
  // elements, so it costs five bits at most.
  REDTUNE_DEVICE Moments combine_warp(const Moments& own) const {
    constexpr u32 all = ~0U;
    const auto size = static_cast<u32>(__double2hiint(own.count));
    const int fullest = __ffs(static_cast<int>(__ballot_sync(all, size == __reduce_max_sync(all, size)))) - 1;
    const double pivot = __shfl_sync(all, own.mean, fullest);
    const double distance = own.mean - pivot;
    double count = own.count;
    PivotSums sums{pivot, count * distance, own.deviation + count * distance * distance, 0};
    REDTUNE_UNROLL
    for (int gap = 1; gap < static_cast<int>(warp_threads); gap *= 2) {
      count += __shfl_xor_sync(all, count, gap);
      sums.distances += __shfl_xor_sync(all, sums.distances, gap);
      sums.squares += __shfl_xor_sync(all, sums.squares, gap);
    }
    return sums.moments(count);
  }
#endif

  REDTUNE_INLINE Real<T> finish(const Moments& state, u64 /*count*/) const {
    return static_cast<Real<T>>(per_element(state.deviation, state.count));
  }
};

// The sum of bytes and that of their squares are exact, so the textbook formula is safe.
template <class T>
struct ByteVarOf {
  struct State {
    i64 sum;
    i64 squares;
  };
  static constexpr bool order_free = true;

  REDTUNE_INLINE State identity() const { return {0, 0}; }
  REDTUNE_INLINE State lift(T x) const { return {widen(x), static_cast<u32>(widen(x) * widen(x))}; }
  REDTUNE_INLINE State combine(State a, State b) const { return {a.sum + b.sum, a.squares + b.squares}; }
  REDTUNE_INLINE T neutral_after(T /*first*/) const { return 0; }

  template <int N>
  REDTUNE_INLINE State lift_pack(const Pack<T, N>& pack) const {
    return {packed_sum(pack), static_cast<u32>(packed_squares(pack))};
  }

  // The second fma gives back what rounding took from the square.
  REDTUNE_INLINE double finish(State state, u64 count) const {
    const auto n = static_cast<double>(count);
    const auto sum = static_cast<double>(state.sum);
    const double square = sum * sum;
    const double spread = fma(n, static_cast<double>(state.squares), -square) + fma(-sum, sum, square);
    return per_element(greater(spread, 0.0), n * n);
  }
};

template <class T>
using VarOf = Either<sizeof(T) == 1, ByteVarOf<T>, PivotVarOf<T>>;

}  // namespace redtune
