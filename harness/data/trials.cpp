#include "harness/data/trials.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "harness/operator_table.hpp"
#include "harness/workload.hpp"

namespace redtune::harness {
namespace {

using Kind = Pattern::Kind;

// Data whose mean, variance or norm fits the result, though a plain sum of it or of its squares does not, or
// whose spread is only in its last bits.
std::vector<Pattern> range_patterns(u32 wanted, Type type, u64 seed) {
  using namespace audit_data;
  if ((wanted & (extreme_sum | extreme_spread | extreme_squares)) == 0 || type == Type::f16 ||
      bytes_of(type) == 1)
    return {};
  std::vector<Pattern> patterns;
  const auto add = [&](u32 kind, double background, double spike) {
    if ((wanted & kind) != 0) patterns.push_back({Kind::spike, type, seed * 8 + 5, background, spike});
  };
  const auto power = [](int exponent) { return std::ldexp(1.0, exponent); };
  const int bits = precision_bits(type);
  if (!is_real(type)) {
    add(wanted, power(bits - 2), power(bits - 2) + power(std::max(bits - 54, 0)));
    return patterns;
  }
  const int top = max_exponent(type);
  add(extreme_sum, power(top), -power(top));
  add(extreme_squares, power(top - 30), power(top - 29));
  add(extreme_squares, power(-top), 0);
  add(extreme_spread, power(top / 2), -power(top / 2));
  add(extreme_spread, power(bits - 1), power(bits - 1) + 1);
  return patterns;
}

}  // namespace

Pattern timing_pattern(std::string_view op, Type type, u64 seed) {
  return {operator_row(op).timing_data, type, scramble(seed, 0)};
}

std::vector<Pattern> audit_patterns(std::string_view op, Type type, const Problem& problem, u64 seed) {
  const u32 wanted = operator_row(op).audit_data;
  std::vector<Pattern> patterns = {{Kind::constant, type}};
  if ((wanted & audit_data::rounding) != 0) {
    patterns.push_back({Kind::wide, type, scramble(seed, 1)});
    if (is_real(type)) patterns.push_back({Kind::uniform, type, scramble(seed, 2)});
  }
  // The lowest integer is the one whose magnitude its type does not hold.
  const double negative = is_real(type) ? -100 : -std::ldexp(1.0, precision_bits(type) - 1);
  // Each output takes another kind of place, so few outputs need more rounds.
  const u64 outputs = std::max<u64>(output_count(problem), 1);
  for (u64 turn = 0; turn < 8; turn += outputs) {
    const auto add = [&](u32 kind, double background, double spike) {
      if ((wanted & kind) != 0) patterns.push_back({Kind::spike, type, seed * 8 + turn, background, spike});
    };
    add(audit_data::low_spike, 100, 1);
    add(audit_data::high_spike, 0, 100);
    if (!is_unsigned(type)) add(audit_data::negative_spike, 1, negative);
  }
  patterns.append_range(range_patterns(wanted, type, seed));
  if (is_real(type))
    patterns.push_back({Kind::spike, type, seed * 8 + 3, 0, std::numeric_limits<double>::quiet_NaN()});
  return patterns;
}

std::vector<Pattern> operator_patterns(Type type, u64 seed) {
  std::vector<Pattern> patterns = {{Kind::small, type, scramble(seed, 0)},
                                   {is_real(type) ? Kind::uniform : Kind::wide, type, scramble(seed, 1)}};
  // Pixels and samples use their whole range.
  if (!is_real(type) && bytes_of(type) <= 2) std::swap(patterns[0], patterns[1]);
  for (u64 turn = 0; turn < 4; ++turn) patterns.push_back({Kind::spike, type, seed * 8 + turn, 0, 100});
  return patterns;
}

std::string describe(const Pattern& pattern) {
  switch (pattern.kind) {
    case Kind::wide: return "wide-ranging data";
    case Kind::uniform: return "uniform data";
    case Kind::constant: return "constant data";
    case Kind::spike:
      if (pattern.spike == pattern.background)
        return fmt::format("elements that are all {:.10g}", pattern.spike);
      return fmt::format("one {:.10g} planted among {:.10g}s", pattern.spike, pattern.background);
    case Kind::scattered: return fmt::format("{}s scattered among {}s", pattern.spike, pattern.background);
    default: return "small whole numbers";
  }
}

}  // namespace redtune::harness
