// All that the harness knows of each built-in operator: its result format, its reference, the data that it is
// tried on, and its peer. It follows the documented rules, and takes nothing from the kernels' own types.
#pragma once

#include <string>
#include <string_view>

#include "harness/data/pattern.hpp"
#include "runtime/errors.hpp"

namespace redtune::harness {

enum class ResultType {
  element,
  magnitude,  // The element's type, but unsigned for an integer.
  total,      // Integers in 64 bits; floats as `real`.
  count,
  real,  // f32 for f16, bf16 and f32; else f64.
};

enum class ResultShape { single, pair, indexed };

// The reference's running total; see data/tallies.hpp.
enum class Tally { sum, count, min, max, both_extremes, magnitude, mean, variance, mean_and_variance, norm };

// Whether the result is made of elements, and not of sums.
constexpr bool selects(Tally tally) {
  return tally == Tally::min || tally == Tally::max || tally == Tally::both_extremes ||
         tally == Tally::magnitude;
}

constexpr bool adds_squares(Tally tally) {
  return tally == Tally::variance || tally == Tally::mean_and_variance || tally == Tally::norm;
}

// The call of CUB and Thrust that is timed beside the operator. A mean is timed as the sum that it needs.
enum class PeerCall { none, sum, unchecked_sum, count, min, max, argmin, argmax };

// What the audit tries beside constant data and NaNs, as bits.
namespace audit_data {
inline constexpr u32 low_spike = 1;
inline constexpr u32 high_spike = 2;
inline constexpr u32 negative_spike = 4;
inline constexpr u32 rounding = 8;         // Wide-ranging and uniform data.
inline constexpr u32 extreme_sum = 16;     // The mean fits the result's type, and the sum does not.
inline constexpr u32 extreme_spread = 32;  // Distances whose squares overflow, or that are only last bits.
inline constexpr u32 extreme_squares = 64;
inline constexpr u32 addends = high_spike | rounding;
}  // namespace audit_data

struct OperatorRow {
  std::string_view name;
  ResultType type;
  ResultShape shape;
  Tally tally;
  Pattern::Kind timing_data;
  u32 audit_data;
  PeerCall peer;

  // How many numbers one result is, not counting an index.
  [[nodiscard]] constexpr u32 values() const { return shape == ResultShape::pair ? 2 : 1; }
};

namespace operator_rows {

using namespace audit_data;
using Data = Pattern::Kind;
using Shape = ResultShape;

// clang-format off
inline constexpr OperatorRow all[] = {
  {"sum",     ResultType::total,     Shape::single,  Tally::sum,               Data::small,  addends,                                PeerCall::sum},
  {"count",   ResultType::count,     Shape::single,  Tally::count,             Data::sparse, high_spike,                             PeerCall::count},
  {"min",     ResultType::element,   Shape::single,  Tally::min,               Data::wide,   low_spike,                              PeerCall::min},
  {"max",     ResultType::element,   Shape::single,  Tally::max,               Data::wide,   high_spike,                             PeerCall::max},
  {"minmax",  ResultType::element,   Shape::pair,    Tally::both_extremes,     Data::wide,   low_spike | high_spike,                 PeerCall::none},
  {"argmin",  ResultType::element,   Shape::indexed, Tally::min,               Data::wide,   low_spike,                              PeerCall::argmin},
  {"argmax",  ResultType::element,   Shape::indexed, Tally::max,               Data::wide,   high_spike,                             PeerCall::argmax},
  {"mean",    ResultType::real,      Shape::single,  Tally::mean,              Data::small,  addends | extreme_sum,                  PeerCall::unchecked_sum},
  {"var",     ResultType::real,      Shape::single,  Tally::variance,          Data::small,  addends | extreme_spread,               PeerCall::none},
  {"norm",    ResultType::real,      Shape::single,  Tally::norm,              Data::small,  addends | extreme_squares,              PeerCall::none},
  {"meanvar", ResultType::real,      Shape::pair,    Tally::mean_and_variance, Data::small,  addends | extreme_sum | extreme_spread, PeerCall::none},
  {"absmax",  ResultType::magnitude, Shape::single,  Tally::magnitude,         Data::wide,   high_spike | negative_spike,            PeerCall::none},
};
// clang-format on

}  // namespace operator_rows

constexpr const OperatorRow& operator_row(std::string_view name) {
  for (const OperatorRow& row : operator_rows::all) {
    if (row.name == name) return row;
  }
  throw InputError("there is no operator '" + std::string(name) + "'; `redtune list` names them");
}

}  // namespace redtune::harness
