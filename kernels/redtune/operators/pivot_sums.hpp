// What a variance is computed from: sums of the elements' distances from a pivot, and of their squares. The
// pivot is exact and stays near the mean, so a large mean costs no digits. One that is k deviations away
// costs log2(k²) bits; any element is within sqrt(count) of them.
#pragma once

#include "redtune/operators/quotients.hpp"

namespace redtune {

// a - b, rounded once.
template <class P>
REDTUNE_INLINE double difference(P a, P b) {
  if constexpr (is_same<P, double>) {
    return minus(a, b);
  } else {
    // Each half goes into the low bits of a double, as 2^84 + high 2^32 and 2^52 + low.
    const auto high = [](P x) {
      return bit_cast<double>(u64{0x45300000} << 32 |
                              ((static_cast<u64>(x) >> 32) ^ (is_signed<P> ? 1U << 31 : 0)));
    };
    const auto low = [](P x) { return bit_cast<double>(u64{0x43300000} << 32 | static_cast<u32>(x)); };
    return plus(minus(high(a), high(b)), minus(low(a), low(b)));
  }
}

// P is double, or a 64-bit integer type, whose values a double cannot hold.
template <class P>
struct alignas(vector_bytes) PivotSums {
  double count;  // The operator uses its sign as a flag.
  P pivot;
  double distances;
  double squares;

  REDTUNE_INLINE PivotSums sums() const { return *this; }
  static REDTUNE_INLINE PivotSums of(const PivotSums& sums) { return sums; }

  // A pivot close to the mean.
  REDTUNE_INLINE P centre() const {
    const double step = times(distances, rough_reciprocal_of(fabs(count)));
    if constexpr (is_same<P, double>) {
      return plus(pivot, step);
    } else {
      // A little short of the mean, so that it cannot pass the end of P's range.
      const auto size = static_cast<u64>(fabs(step) * (1 - 0x1p-16) + 0.5);  // NOLINT(*-roundings)
      return static_cast<P>(static_cast<u64>(pivot) + (step < 0 ? 0 - size : size));
    }
  }

  // The same elements' sums about another pivot.
  REDTUNE_INLINE PivotSums moved_to(P to) const {
    const double shift = difference(pivot, to);
    const double moved = plus(distances, fabs(count) * shift);
    return {count, to, moved, plus(squares, shift * plus(distances, moved))};
  }

  // The sums of both sides' elements. The new pivot is the centre of the side with more of them, which is
  // within a standard deviation of the joint mean.
  REDTUNE_INLINE PivotSums joined(const PivotSums& other) const {
    const bool fuller = fabs(count) >= fabs(other.count);
    const P to = PivotSums{fuller ? count : other.count, fuller ? pivot : other.pivot,
                           fuller ? distances : other.distances, 0}
                     .centre();
    const PivotSums a = moved_to(to);
    const PivotSums b = other.moved_to(to);
    return {a.count + b.count, to, plus(a.distances, b.distances), plus(a.squares, b.squares)};
  }
};

// A smaller form, for a result in float: its pivot is the mean, rounded to a double.
struct Moments {
  double count;
  double mean;
  double squares;

  REDTUNE_INLINE PivotSums<double> sums() const { return {count, mean, -0.0, squares}; }
  static REDTUNE_INLINE Moments of(const PivotSums<double>& sums) {
    const double shift = times(sums.distances, reciprocal_of(sums.count));
    return {sums.count, plus(sums.pivot, shift), minus(sums.squares, shift * sums.distances)};
  }

  // Chan, Golub and LeVeque's update.
  REDTUNE_INLINE Moments joined(const Moments& other) const {
    const double both = count + other.count;
    const double distance = minus(other.mean, mean);
    const double shift = times(distance, other.count * reciprocal_of(both));
    return {both, count == 0 ? other.mean : mean + shift, squares + other.squares + shift * count * distance};
  }
};

}  // namespace redtune
