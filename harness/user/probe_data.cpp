#include "harness/user/probe_data.hpp"

#include <algorithm>
#include <limits>

#include "harness/data/numbers.hpp"
#include "harness/operator_table.hpp"

namespace redtune::harness {
namespace {

using Kind = Data::Kind;

constexpr double infinity = std::numeric_limits<double>::infinity();

double power(int exponent) { return std::ldexp(1.0, exponent); }

// A pattern's numbers are doubles that it converts to i64, which leaves out the very top of 64-bit integers.
double highest(Type type) {
  return static_cast<double>(is_real(type) ? largest_number(type)
                                           : std::min(largest_number(type), 0x1p63L - 1024));
}

// The exponent of the largest numbers that both types hold.
int shared_exponent(Type input, Type output) {
  return std::min(max_exponent(input), max_exponent(is_real(output) ? output : input));
}

struct Spiked {
  double background;
  double spike;
};

// `low` says that the lowest element wins.
Spiked selecting_data(Kind kind, Tally tally, Type type, bool low, bool indexed) {
  const int bits = precision_bits(type);
  const double sign = low && !is_unsigned(type) ? -1 : 1;
  const double background = plain_background * sign;
  const double step = low ? -5 : 5;
  const double winning_end = low ? static_cast<double>(lowest_number(type)) : highest(type);
  const double losing_end = low ? highest(type) : static_cast<double>(lowest_number(type));
  const bool magnitude = tally == Tally::magnitude;
  switch (kind) {
    case Kind::other_sign:
      return magnitude ? Spiked{background, -background - step} : Spiked{-background, -background + step};
    case Kind::losing_end:
      // A search for an index may well need an element that beats its start.
      if (indexed) return {losing_end, is_real(type) || losing_end != 0 ? std::trunc(losing_end / 2) : 1};
      return magnitude ? Spiked{0, 0} : Spiked{losing_end, losing_end};
    case Kind::all_bits: {
      const double unit = is_real(type) ? power(-bits) : 1;
      const double top = is_real(type) ? 1 : power(std::min(bits - 1, 53));
      return low ? Spiked{top - unit, top - 3 * unit} : Spiked{top - 3 * unit, top - unit};
    }
    case Kind::huge: return {background, winning_end};
    case Kind::tiny: return {0, sign * power(1 - max_exponent(type))};
    case Kind::infinite: return {background, sign * infinity};
    case Kind::only_infinite: return {-sign * infinity, -sign * infinity};
    default: return {background, background + step};
  }
}

Pattern adding_pattern(Kind kind, Tally tally, Type type, Type output, u64 length) {
  const int bits = precision_bits(output);
  const auto spiked = [&](double background, double spike) {
    return Pattern{Pattern::Kind::spike, type, 0, background, spike};
  };
  // On average, the spikes add up to `total`.
  const auto scattered = [&](double background, double spike, double total) {
    const double period = std::max(std::ceil(static_cast<double>(length) * spike / total), 2.0);
    return Pattern{Pattern::Kind::scattered, type, 1, background, spike, static_cast<u64>(period)};
  };
  switch (kind) {
    case Kind::mixed:
      if (is_real(output) && 4 * static_cast<double>(length) > power(bits))
        return scattered(0, 1, power(bits - 2));
      return {tally == Tally::count ? Pattern::Kind::sparse : Pattern::Kind::small, type, 1};
    case Kind::other_sign: return spiked(0, -1);
    case Kind::all_bits: {
      // Two thirds, in binary 0.1010..., is far from every number with fewer bits.
      const int shared_bits = std::min(precision_bits(type), bits);
      return spiked(0, static_cast<double>((u64{2} << shared_bits) / 3 | 1) * power(-shared_bits));
    }
    case Kind::far_apart: {
      // A large and a small one together need over half of the result's bits, which no narrower float has.
      const double unit = power(-bits / 4);
      return scattered(unit, unit * power(bits / 2), unit * power(bits - 2));
    }
    case Kind::huge: return spiked(0, is_real(type) ? power(shared_exponent(type, output)) : highest(type));
    case Kind::tiny: return spiked(0, power(1 - shared_exponent(type, output)));
    case Kind::infinite: return spiked(0, infinity);
    default: return spiked(0, 1);
  }
}

}  // namespace

Pattern pattern_for(Data data, const KernelSpec& spec, Type output, u64 length) {
  const OperatorRow& row = operator_row(spec.op);
  Pattern pattern{Pattern::Kind::spike, spec.type, 1};
  if (data.kind == Kind::constant) {
    pattern.kind = Pattern::Kind::constant;
  } else if (data.kind == Kind::uniform) {
    pattern.kind = Pattern::Kind::uniform;
  } else if (data.kind == Kind::wide || data.kind == Kind::file) {
    pattern.kind = Pattern::Kind::wide;
  } else if (data.kind == Kind::nan) {
    pattern.background = 1;
    pattern.spike = std::numeric_limits<double>::quiet_NaN();
  } else if (selects(row.tally)) {
    const bool low =
        row.tally == Tally::min || (row.tally == Tally::both_extremes && scramble(2, data.place) % 2 == 0);
    const Spiked values =
        selecting_data(data.kind, row.tally, spec.type, low, row.shape == ResultShape::indexed);
    pattern.background = values.background;
    pattern.spike = values.spike;
  } else {
    pattern = adding_pattern(data.kind, row.tally, spec.type, output, length);
  }
  if (pattern.kind == Pattern::Kind::spike)
    pattern.spike_index = data.place == Data::last ? length - 1 : data.place;
  return pattern;
}

// Each place has its own byte, so that one's poison is not taken for another's. As any type, they are finite
// and beyond the plain data: fmaxf would pass over a NaN.
unsigned char poison_byte(const Probe& probe, Place place) {
  const Poison poison = probe.poison;
  const bool poisoned =
      std::array{poison.output, poison.padding, poison.shared}.at(static_cast<size_t>(place));
  const bool low = operator_row(probe.spec.op).tally == Tally::min;
  if (low && is_unsigned(probe.spec.type)) return poisoned ? 0 : 0x7b;
  return poisoned ? (low ? 0xe3 : 0x79) + static_cast<int>(place) : 0;
}

}  // namespace redtune::harness
