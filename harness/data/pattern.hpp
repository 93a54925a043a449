// Input data as a pure function of an element's index, so that the GPU fills its memory and the host
// computes the reference with no copy between them. Every value is one that the element type holds exactly.
#pragma once

#include <cstring>

#include "redtune/problem.hpp"

namespace redtune::harness {

REDTUNE_INLINE constexpr u64 scramble(u64 seed, u64 index) {  // SplitMix64
  u64 bits = seed + (index + 1) * 0x9e3779b97f4a7c15ULL;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebULL;
  return bits ^ (bits >> 31);
}

REDTUNE_INLINE constexpr bool is_real(Type type) { return type <= Type::f64; }

REDTUNE_INLINE constexpr bool is_unsigned(Type type) {
  return !is_real(type) && static_cast<int>(type) % 2 == static_cast<int>(Type::u8) % 2;
}

// A float's significand, or all of an integer.
REDTUNE_INLINE constexpr int precision_bits(Type type) {
  switch (type) {
    case Type::f16: return 11;
    case Type::bf16: return 8;
    case Type::f32: return 24;
    case Type::f64: return 53;
    default: return 8 << (static_cast<int>(type) - static_cast<int>(Type::i8)) / 2;
  }
}

// Of a float type's largest finite number.
constexpr int max_exponent(Type type) { return type == Type::f16 ? 15 : type == Type::f64 ? 1023 : 127; }

struct Pattern {
  enum class Kind {
    small,      // 1 to 4, of either sign: sums are exact in any order, and each element changes them.
    sparse,     // The same with a quarter zeros.
    wide,       // Floats over many binades; integers over their whole range.
    uniform,    // Floats in [0, 1).
    constant,   // The float nearest below 0.1, whose rounding errors all go one way; a very large integer.
    spike,      // `background`, but for one `spike` in each output.
    scattered,  // `background`, but for a `spike` at one index in `spike_period`, at random.
  };
  Kind kind = Kind::small;
  Type type = Type::f32;
  u64 seed = 0;
  double background = 0;
  double spike = 0;
  u64 spike_period = 1;
  // Each output's spike is its element of this index. An index past the end is a seed for random ones.
  u64 spike_index = at_edges;

  static constexpr u64 at_edges = ~u64{0};

  // Whether all elements are alike, but for the spikes.
  REDTUNE_INLINE bool is_flat() const { return kind == Kind::constant || kind == Kind::spike; }

  // Of a float type, leaving out planted spikes.
  REDTUNE_INLINE double real_at(u64 index) const {
    const u64 bits = scramble(seed, index);
    const int precision = precision_bits(type);
    const auto significand = static_cast<i64>(bits >> (64 - precision));
    switch (kind) {
      case Kind::uniform: return static_cast<double>(significand) * power_of_two(-precision, 0);
      case Kind::wide: {
        const int reach = type == Type::f16 ? 7 : 20;
        const int exponent = static_cast<int>((bits & 1023) * (2 * reach + 1) >> 10) - reach;
        return static_cast<double>(significand | i64{1} << (precision - 1)) *
               power_of_two(exponent - precision, bits >> 10 & 1);
      }
      case Kind::constant:
        return static_cast<double>(0x6666666666666666LL >> (63 - precision)) *
               power_of_two(-precision - 3, 0);
      case Kind::spike: return background;
      case Kind::scattered: return bits % spike_period == 0 ? spike : background;
      default: return static_cast<double>(small_of(bits));
    }
  }

  // Of an integer type, leaving out planted spikes. A u64 comes as its bits.
  REDTUNE_INLINE i64 integer_at(u64 index) const {
    const u64 bits = scramble(seed, index);
    const int unused = 64 - precision_bits(type);
    switch (kind) {
      case Kind::wide:
        return is_unsigned(type) ? static_cast<i64>(bits >> unused) : static_cast<i64>(bits) >> unused;
      case Kind::constant:
        return static_cast<i64>(~u64{0} >> (greater(unused, 24) + (is_unsigned(type) ? 0 : 1)));
      case Kind::spike: return static_cast<i64>(background);
      case Kind::scattered: return static_cast<i64>(bits % spike_period == 0 ? spike : background);
      default: return small_of(bits);
    }
  }

  // Where an output of `length` elements has its spike. `at_edges` means first, last, or on either side of a
  // multiple of a power of two, which is where tiles end.
  REDTUNE_INLINE u64 spike_place(u64 output, u64 length) const {
    if (spike_index != at_edges)
      return spike_index < length ? spike_index : scramble(spike_index, output) % length;
    const u64 turn = (seed + output) % 8;
    if (turn < 2) return turn == 0 ? 0 : length - 1;
    const u64 bits = scramble(seed, output);
    const u64 edge = (bits >> 8) % length >> (bits & 15) << (bits & 15);
    return edge > 0 && turn % 2 == 0 ? edge - 1 : edge;
  }

 private:
  static REDTUNE_INLINE double power_of_two(int exponent, u64 negative) {
    const u64 bits = negative << 63 | static_cast<u64>(1023 + exponent) << 52;
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
  }

  REDTUNE_INLINE i64 small_of(u64 bits) const {
    const auto size = static_cast<i64>(1 + (bits & 3));
    const auto sign = is_unsigned(type) ? 1 : 1 - static_cast<i64>(bits >> 1 & 2);
    return size * sign * (kind != Kind::sparse || (bits & 24) != 0 ? 1 : 0);
  }
};

// Elements from the input's first to its last, padding included.
constexpr u64 extent_of(const Problem& problem) {
  if (problem.layout == Layout::segments) return problem.columns;
  return problem.rows == 0 ? 0 : (problem.rows - 1) * problem.pitch + problem.columns;
}

// The elements of one output, by their indices in the input without its padding.
struct Reach {
  u64 first;
  u64 step;
  u64 length;
};

// `offsets` are read only for segments.
template <class Offset>
REDTUNE_INLINE Reach reach_of(Layout layout, u64 rows, u64 columns, const Offset* offsets, u64 output) {
  switch (layout) {
    case Layout::whole: return {0, 1, rows * columns};
    case Layout::rows: return {output * columns, 1, columns};
    case Layout::columns: return {output, columns, rows};
    default:
      return {static_cast<u64>(offsets[output]), 1, static_cast<u64>(offsets[output + 1] - offsets[output])};
  }
}

}  // namespace redtune::harness
