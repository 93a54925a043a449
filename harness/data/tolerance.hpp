// The one rule by which a float result matches its reference, on the device and on the host.
#pragma once

#include <cmath>

#include "redtune/base.hpp"

namespace redtune::harness {

// A NaN matches only a NaN, and an infinity only itself. A negative tolerance also allows an overflow.
REDTUNE_INLINE bool is_within(double actual, double expected, double tolerance) {
  if (actual == expected) return true;
  if (tolerance < 0 && (!std::isfinite(actual) || !std::isfinite(expected))) return true;
  if (std::isnan(expected)) return std::isnan(actual);
  return std::isfinite(expected) && std::abs(actual - expected) <= std::abs(tolerance);
}

}  // namespace redtune::harness
