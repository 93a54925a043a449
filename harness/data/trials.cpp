#include "harness/data/trials.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "harness/workload.hpp"

namespace redtune::harness {
namespace {

using Kind = Pattern::Kind;

bool seeks_lowest(std::string_view op) { return op == "min" || op == "argmin" || op == "minmax"; }
bool seeks_highest(std::string_view op) { return op == "max" || op == "argmax" || op == "minmax"; }

// Data whose mean, variance or norm fits the result, though a plain sum of it or of its squares does not, or
// whose spread is only in its last bits.
std::vector<Pattern> range_patterns(std::string_view op, Type type, u64 seed) {
  if ((op != "mean" && op != "var" && op != "norm") || type == Type::f16 || bytes_of(type) == 1) return {};
  const auto spiked = [&](double background, double spike) {
    return Pattern{Kind::spike, type, seed * 8 + 5, background, spike};
  };
  const auto power = [](int exponent) { return std::ldexp(1.0, exponent); };
  const int bits = precision_bits(type);
  if (!is_real(type)) return {spiked(power(bits - 2), power(bits - 2) + power(std::max(bits - 54, 0)))};
  const int top = type == Type::f64 ? 1023 : 127;
  if (op == "mean") return {spiked(power(top), -power(top))};
  if (op == "norm") return {spiked(power(top - 30), power(top - 29)), spiked(power(-top), 0)};
  return {spiked(power(top / 2), -power(top / 2)), spiked(power(bits - 1), power(bits - 1) + 1)};
}

}  // namespace

Pattern timing_pattern(std::string_view op, Type type, u64 seed) {
  if (seeks_lowest(op) || seeks_highest(op)) return {Kind::wide, type, scramble(seed, 0)};
  return {op == "count" ? Kind::sparse : Kind::small, type, scramble(seed, 0)};
}

std::vector<Pattern> audit_patterns(std::string_view op, Type type, const Problem& problem, u64 seed) {
  const bool seeks = seeks_lowest(op) || seeks_highest(op);
  std::vector<Pattern> patterns = {{Kind::constant, type}};
  if (!seeks && op != "count") {
    patterns.push_back({Kind::wide, type, scramble(seed, 1)});
    if (is_real(type)) patterns.push_back({Kind::uniform, type, scramble(seed, 2)});
  }
  // Each output takes another kind of place, so few outputs need more rounds.
  const u64 outputs = std::max<u64>(output_count(problem), 1);
  for (u64 turn = 0; turn < 8; turn += outputs) {
    if (seeks_lowest(op)) patterns.push_back({Kind::spike, type, seed * 8 + turn, 100, 1});
    if (seeks_highest(op) || !seeks) patterns.push_back({Kind::spike, type, seed * 8 + turn, 0, 100});
  }
  std::ranges::copy(range_patterns(op, type, seed), std::back_inserter(patterns));
  if (is_real(type))
    patterns.push_back({Kind::spike, type, seed * 8 + 3, 0, std::numeric_limits<double>::quiet_NaN()});
  return patterns;
}

std::string describe(const Pattern& pattern) {
  switch (pattern.kind) {
    case Kind::wide: return "wide-ranging data";
    case Kind::uniform: return "uniform data";
    case Kind::constant: return "constant data";
    case Kind::spike: return fmt::format("one {} planted among {}s", pattern.spike, pattern.background);
    default: return "small whole numbers";
  }
}

}  // namespace redtune::harness
