// What the default configs of all layouts share.
#pragma once

#include "redtune/defaults/tuning.hpp"
#include "redtune/plan.hpp"

namespace redtune::detail {

// No kernel takes more than 255 registers a thread, so a block of this size always fits.
inline constexpr u32 default_threads = 256;

// The largest power of two that is at most `value`, within [1, limit].
constexpr u32 power_of_two_within(u64 value, u32 limit) {
  u32 power = 1;
  while (power < limit && u64{power} * 2 <= value) power *= 2;
  return power;
}

// A block with `lanes` threads along x, and as many along y as make up `threads`.
constexpr Dim3 lanes_block(u32 lanes, u32 threads = default_threads) {
  return {lanes, greater(threads / lanes, 1U), 1};
}

// The threads that it takes to saturate the GPU's memory.
constexpr u64 busy_threads(const DeviceLimits& device) {
  return u64{tuning_for(device.architecture).busy_threads_per_sm} * device.multiprocessors;
}

}  // namespace redtune::detail
