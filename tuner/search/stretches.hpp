// From the times of some configs at some sizes to a short table of size ranges.
#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "redtune/config.hpp"

namespace redtune::tuner {

// By size, then by a number that stands for a config. A config that cannot be used at a size is absent.
using SizeTimes = std::map<u64, std::map<std::size_t, double>>;

struct Stretch {
  std::size_t config = 0;
  Range measured;  // The first and the last size at which it was timed.
  Range sizes;     // Reaches to where the next stretch takes over.
  // What the wrong config may cost between this stretch and the next is more than a table should allow.
  bool ends_in_doubt = false;
};

// The fewest stretches whose config is within 1% (or 0.1 µs) of the fastest at each of their sizes.
std::vector<Stretch> make_table(SizeTimes times_us);

}  // namespace redtune::tuner
