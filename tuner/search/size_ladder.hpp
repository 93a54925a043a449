// The sizes at which a range is tuned and compared.
#pragma once

#include <vector>

#include "tuner/input/request.hpp"

namespace redtune::tuner {

struct SizeLadder {
  harness::Workload workload;
  SizeRange range;

  [[nodiscard]] harness::Workload at(u64 size) const;
  [[nodiscard]] u64 bytes_at(u64 size) const;

  // Both ends, and the powers of two that are not close to either.
  [[nodiscard]] std::vector<u64> rungs() const;

  // The rungs, and two sizes between each pair: a config that just fits a power of two is at its worst just
  // above it.
  [[nodiscard]] std::vector<u64> compared_sizes() const;

  // Odd, so that no tile fits it exactly. A row's length keeps its alignment, which decides what can run.
  [[nodiscard]] u64 between(u64 low, u64 high, double fraction) const;
};

}  // namespace redtune::tuner
