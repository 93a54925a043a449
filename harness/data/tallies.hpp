// The reference's running totals. Each takes a value with its index and how often it repeats, merges with
// the tally of later elements, and gives an Answer. V is double, i64 or u64; Big is wider than the result.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

#include "redtune/base.hpp"

namespace redtune::harness {

// A long double holds every double, i64 and u64.
struct Answer {
  long double value = 0;
  long double second = 0;
  i64 index = 0;
  double tolerance = 0;
};

// How many unit roundoffs a float result may be off by.
inline constexpr double allowed_roundings = 64;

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
};

template <class V, class Big>
struct RealSum {
  bool mean;
  bool exact;  // Whether every order of adding gives the same sum.
  double roundoff;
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
    const Big divisor = mean ? static_cast<Big>(count) : 1;
    return {total / divisor, 0, 0, static_cast<double>(slack * roundoff / divisor)};
  }
};

template <class V, class Big>
struct SquareSum {
  double roundoff;
  Big total = 0;

  void add(V x, u64 /*index*/, u64 repeats) { total += static_cast<Big>(x) * x * static_cast<i64>(repeats); }
  void merge(const SquareSum& later) { total += later.total; }
  Answer answer(u64 /*count*/) const {
    const Big norm = std::sqrt(total);
    return {norm, 0, 0, static_cast<double>(allowed_roundings * roundoff * norm)};
  }
};

// The second of two passes: `centre` is the mean.
template <class V, class Big>
struct Spread {
  double roundoff;
  Big centre;
  Big total = 0;

  void add(V x, u64 /*index*/, u64 repeats) {
    total += (x - centre) * (x - centre) * static_cast<i64>(repeats);
  }
  void merge(const Spread& later) { total += later.total; }
  Answer answer(u64 count) const {
    const Big variance = total / static_cast<Big>(count);
    // No method that rounds its means to doubles can place the centre better than this.
    const Big drift = allowed_roundings * 0x1p-53 * std::abs(centre);
    // The library promises a variance in doubles to 2^-40.
    const double relative = greater(4 * allowed_roundings * roundoff, 0x1p-40);
    const Big tolerance = relative * variance + drift * (drift + 2 * std::sqrt(variance));
    return {variance, 0, 0, static_cast<double>(tolerance)};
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

}  // namespace redtune::harness
