// Variance in one pass. No step subtracts two large sums, so a large mean costs no digits.
#pragma once

#include "redtune/operator.hpp"
#include "redtune/operators/packed.hpp"

namespace redtune {

struct Moments {
  double count;
  double mean;
  double deviation;  // The sum of squared distances from the mean.
};

template <class T>
struct VarOf {
  using State = Moments;

  // Adds up distances from a pivot, which needs no division. The pivot moves to the mean each time the
  // count has grown 16-fold: an outlier that came first cannot then cost more than a few bits, and
  // neither can rounding in a long run, which is cut every 2^16 elements.
  struct Running {
    Moments settled;
    double count;
    double distances;
    double squares;

    REDTUNE_INLINE void start(const VarOf& op) {
      settled = op.identity();
      count = distances = squares = 0;
    }
    REDTUNE_INLINE void add(const VarOf& /*op*/, const Moments& more) {
      if (more.count == 0) return;
      if (settled.count == 0) {
        settled = more;
        return;
      }
      const double distance = more.mean - settled.mean;
      const double weighted = more.count * distance;
      count += more.count;
      distances += weighted;
      squares += more.deviation + weighted * distance;
      if (count >= lesser(16 * settled.count, 65536.0)) {
        settled = state();
        count = distances = squares = 0;
      }
    }
    REDTUNE_INLINE Moments state() const {
      if (count == 0) return settled;
      const double total = settled.count + count;
      const double shift = distances / total;
      return {total, settled.mean + shift, settled.deviation + (squares - shift * distances)};
    }
  };

  REDTUNE_INLINE Moments identity() const { return {0, 0, 0}; }

  REDTUNE_INLINE Moments lift(T x) const {
    const auto value = static_cast<double>(widen(x));
    return {1, value, is_float<T> ? value * 0 : 0};  // NaN for an infinity.
  }

  // Chan, Golub and LeVeque's update.
  REDTUNE_INLINE Moments combine(const Moments& a, const Moments& b) const {
    if (a.count == 0) return b;
    if (b.count == 0) return a;
    const double count = a.count + b.count;
    const double distance = b.mean - a.mean;
    const double shift = distance * (b.count / count);
    return {count, a.mean + shift, a.deviation + b.deviation + shift * distance * a.count};
  }

  template <int N>
  REDTUNE_INLINE Moments lift_pack(const Pack<T, N>& pack) const {
    constexpr double share = 1.0 / N;
    if constexpr (Pack<T, N>::packed && sizeof(T) == 1) {
      const int sum = packed_sum(pack);
      return {N, sum * share, (N * packed_squares(pack) - sum * sum) * share};
    } else {
      const auto pivot = static_cast<double>(widen(pack[0]));
      double distances = 0;
      double squares = 0;
      REDTUNE_UNROLL
      for (int i = 1; i < N; ++i) {
        const double distance = static_cast<double>(widen(pack[i])) - pivot;
        distances += distance;
        squares += distance * distance;
      }
      const double shift = distances * share;
      return {N, pivot + shift, squares - shift * distances};
    }
  }

  REDTUNE_INLINE Real<T> finish(const Moments& state, u64 /*count*/) const {
    return static_cast<Real<T>>(state.deviation / state.count);
  }
};

}  // namespace redtune
