// The reference's running totals. Each takes a value with its index and how often it repeats, merges with
// the tally of later elements, and gives an Answer. V is double, i64 or u64; Big is wider than the result.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "harness/data/reference.hpp"

namespace redtune::harness {

// How many unit roundoffs a float result may be off by.
inline constexpr double allowed_roundings = 64;

// Of a float result.
struct Precision {
  double roundoff;
  double least;  // The smallest denormal, which is the spacing of all of them.
  double largest;

  template <class F>
  static Precision of() {
    using Limits = std::numeric_limits<F>;
    return {Limits::epsilon() / 2, Limits::denorm_min(), Limits::max()};
  }
};

template <class V>
struct IntegerSum {
  u64 total = 0;

  void add(V x, u64 /*index*/, u64 repeats) { total += static_cast<u64>(x) * repeats; }
  void merge(const IntegerSum& later) { total += later.total; }
  Answer answer(u64 /*count*/) const { return {static_cast<long double>(static_cast<V>(total))}; }
};

template <class V>
struct NonZeros : IntegerSum<u64> {
  void add(V x, u64 /*index*/, u64 repeats) { total += x != 0 ? repeats : 0; }
  Answer answer(u64 /*count*/) const {
    return {.value = static_cast<long double>(total), .scale = static_cast<long double>(total)};
  }
};

template <class V, class Big>
struct RealSum {
  bool mean;
  bool exact;  // Whether every order of adding gives the same sum.
  Precision precision;
  Big total = 0;
  Big size = 0;

  void add(V x, u64 /*index*/, u64 repeats) {
    const Big more = static_cast<Big>(x) * static_cast<i64>(repeats);
    total += more;
    size += std::abs(more);
  }
  void merge(const RealSum& later) {
    total += later.total;
    size += later.size;
  }
  Answer answer(u64 count) const {
    const Big slack = (exact ? 0 : allowed_roundings * size) + (mean ? 4 * std::abs(total) : 0);
    if (mean) {
      const auto n = static_cast<Big>(count);
      return {total / n, 0,   0, static_cast<double>(slack * precision.roundoff / n) + precision.least,
              0,         size};
    }
    // Terms that cancel can overflow in one order and not in another.
    const bool may_overflow = std::isfinite(size) && size > precision.largest && size != std::abs(total);
    return {total, 0, 0, static_cast<double>(slack * precision.roundoff) * (may_overflow ? -1 : 1), 0, size};
  }
};

template <class V, class Big>
struct SquareSum {
  Precision precision;
  Big total = 0;

  void add(V x, u64 /*index*/, u64 repeats) { total += static_cast<Big>(x) * x * static_cast<i64>(repeats); }
  void merge(const SquareSum& later) { total += later.total; }
  Answer answer(u64 /*count*/) const {
    const Big norm = std::sqrt(total);
    return {norm, 0,
            0,    static_cast<double>(allowed_roundings * precision.roundoff * norm) + precision.least,
            0,    total};
  }
};

// The variance, in two passes. Distances are taken from an element first, so that a large offset rounds
// nothing. The first pass has no `centre`, and gives it as Answer::second.
template <class V, class Big>
struct Spread {
  Precision precision;
  V origin;
  Big centre;  // The mean, less `origin`.
  Big distances = 0;
  Big squares = 0;

  void add(V x, u64 /*index*/, u64 repeats) {
    const Big distance = (static_cast<Big>(x) - static_cast<Big>(origin)) - centre;
    distances += distance * static_cast<i64>(repeats);
    squares += distance * distance * static_cast<i64>(repeats);
  }
  void merge(const Spread& later) {
    distances += later.distances;
    squares += later.squares;
  }
  Answer answer(u64 count) const {
    const Big variance = squares / static_cast<Big>(count);
    const long double mean = static_cast<long double>(origin) + centre;
    return {variance, distances / static_cast<Big>(count),
            0,        static_cast<double>(relative() * variance) + 4 * precision.least,
            0,        squares + mean * mean * count};
  }
  double relative() const { return std::max(allowed_roundings * precision.roundoff, 0x1p-40); }
};

// The second pass of Spread, which gives the mean too.
template <class V, class Big>
struct MeanAndSpread : Spread<V, Big> {
  Answer answer(u64 count) const {
    const Answer spread = Spread<V, Big>::answer(count);
    if (std::isnan(spread.value)) return {spread.value, spread.value};
    const long double mean = static_cast<long double>(this->origin) + this->centre + spread.second;
    const long double scale = std::abs(mean) + std::sqrt(spread.value);
    return {mean,
            spread.value,
            0,
            static_cast<double>(this->relative() * scale) + this->precision.least,
            spread.tolerance,
            spread.scale};
  }
};

template <class V>
struct Extreme {
  bool highest;
  V best;  // The identity, to start with.
  i64 place = -1;

  void add(V x, u64 index, u64 /*repeats*/) {
    const bool beats = (highest ? x > best : x < best) || (std::isnan(x) && !std::isnan(best));
    if (!beats && place >= 0) return;
    best = x;
    place = static_cast<i64>(index);
  }
  void merge(const Extreme& later) {
    if (later.place >= 0) add(later.best, later.place, 1);
  }
  Answer answer(u64 /*count*/) const { return {static_cast<long double>(best), 0, place}; }
};

template <class V>
struct BothExtremes {
  Extreme<V> low;
  Extreme<V> high;

  void add(V x, u64 index, u64 repeats) {
    low.add(x, index, repeats);
    high.add(x, index, repeats);
  }
  void merge(const BothExtremes& later) {
    low.merge(later.low);
    high.merge(later.high);
  }
  Answer answer(u64 count) const { return {low.answer(count).value, high.answer(count).value}; }
};

template <class V>
struct LargestMagnitude : BothExtremes<V> {
  Answer answer(u64 count) const {
    const Answer ends = BothExtremes<V>::answer(count);
    return {count == 0 ? 0 : std::max(std::abs(ends.value), std::abs(ends.second))};  // A NaN is both ends.
  }
};

}  // namespace redtune::harness
