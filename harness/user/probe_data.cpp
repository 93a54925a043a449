#include "harness/user/probe_data.hpp"

#include <algorithm>

#include "harness/data/numbers.hpp"
#include "harness/data/pattern.hpp"
#include "harness/operator_table.hpp"

namespace redtune::harness {
namespace {

constexpr u64 prime_period = 16381;

}  // namespace

ProbeData::ProbeData(const Probe& probe, Type result_type)
    : type_(probe.spec.type),
      extent_(probe.extent),
      poison_(probe.poison),
      lowest_(operator_row(probe.spec.op).tally == Tally::min),
      adds_(!is_extreme(operator_row(probe.spec.op).tally)),
      counts_(operator_row(probe.spec.op).tally == Tally::count),
      sign_(!is_unsigned(type_) && lowest_ != probe.flipped ? -1 : 1),
      period_(std::min(
          span(), extent_.pitch == extent_.columns ? prime_period : round_up(prime_period, extent_.pitch))),
      thinning_(divide_up(4 * extent_.elements(), u64{1} << std::min(precision_bits(result_type) - 1, 24))) {}

// Each place has its own byte, so that one's poison is not taken for another's. As any type, they are
// finite and beyond the data: fmaxf would pass over a NaN.
unsigned char ProbeData::byte_for(Place place) const {
  const bool poisoned =
      std::array{poison_.output, poison_.padding, poison_.shared}.at(static_cast<size_t>(place));
  if (lowest_ && is_unsigned(type_)) return poisoned ? 0 : 0x7b;
  return poisoned ? (lowest_ ? 0xe3 : 0x79) + static_cast<int>(place) : 0;
}

double ProbeData::mixed_value(u64 place) const {
  const auto draw = static_cast<double>(scramble(1, place) % 3);
  if (!adds_) return flat_value() + draw - 1;
  if (place % thinning_ != 0 || (counts_ && place % 5 == 1)) return 0;
  return sign_ * (1 + draw);
}

std::vector<char> ProbeData::period(bool mixed) const {
  const u64 bytes = bytes_of(type_);
  std::vector<char> image(period_ * bytes, static_cast<char>(byte_for(Place::padding)));
  for (u64 place = 0; place < period_; ++place) {
    if (!is_padding(place))
      store_number(type_, mixed ? mixed_value(place) : flat_value(), &image[place * bytes]);
  }
  return image;
}

double ProbeData::expected(Spike spike) const {
  if (spike) return counts_ ? 1 : spike_value();
  double result = adds_ ? 0 : mixed_value(0);
  for (u64 place = 0; place < period_; ++place) {
    if (is_padding(place)) continue;
    const double value = mixed_value(place);
    if (adds_) {
      result += static_cast<double>(divide_up(span() - place, period_)) * (counts_ && value != 0 ? 1 : value);
    } else {
      result = lowest_ ? std::min(result, value) : std::max(result, value);
    }
  }
  return result;
}

}  // namespace redtune::harness
