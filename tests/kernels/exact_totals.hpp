// Totals in integers of unlimited size, rounded only when they are returned.
#pragma once

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <map>

#include "tests/kernels/cases.hpp"

namespace redtune::test {

struct ExactTotals {
  Number sum = 0;
  Number squares = 0;
  Number spread = 0;  // n Σx² - (Σx)²
};

// Each number must have 64 significant bits at most.
inline ExactTotals exact_totals(const std::vector<Number>& numbers) {
  using boost::multiprecision::cpp_int;
  struct Bin {
    __int128_t sum = 0;
    __uint128_t low_squares = 0;  // The halves of each square, added apart.
    __uint128_t high_squares = 0;
  };
  std::map<int, Bin> bins;  // By the exponent of the last bit.
  Number special = 0;
  for (const Number x : numbers) {
    if (!std::isfinite(x)) special += x;
    if (!std::isfinite(x) || x == 0) continue;
    int exponent = 0;
    const auto digits = static_cast<u64>(std::frexp(std::abs(x), &exponent) * 0x1p64L);
    Bin& bin = bins[exponent - 64];
    bin.sum += x < 0 ? -__int128_t{digits} : digits;
    bin.low_squares += digits * digits;
    bin.high_squares += __uint128_t{digits} * digits >> 64;
  }
  if (special != 0) {
    const bool has_nan = std::ranges::any_of(numbers, [](Number x) { return std::isnan(x); });
    return {special, has_nan ? NAN : INFINITY, NAN};
  }
  const int unit = bins.empty() ? 0 : bins.begin()->first;
  cpp_int sum;
  cpp_int squares;
  for (const auto& [exponent, bin] : bins) {
    sum += cpp_int(bin.sum) * (cpp_int(1) << (exponent - unit));
    squares += ((cpp_int(bin.high_squares) << 64) + cpp_int(bin.low_squares)) << 2 * (exponent - unit);
  }
  const cpp_int spread = squares * numbers.size() - sum * sum;
  return {std::ldexp(sum.convert_to<Number>(), unit), std::ldexp(squares.convert_to<Number>(), 2 * unit),
          std::ldexp(spread.convert_to<Number>(), 2 * unit)};
}

}  // namespace redtune::test
