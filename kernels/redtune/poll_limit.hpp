// Measures how long a thread has polled, leaving out the time for which its kernel was suspended.
#pragma once

#include "redtune/base.hpp"

namespace redtune::detail {

// The clock is read once in 1,024 polls, which take under a tick of 2^20 ns. A longer gap, as when a debugger
// or another process has the GPU, counts as only two ticks.
class PollLimit {
 public:
  // Call it once a poll. True after eight seconds of them. The clock may wrap at 32 bits.
  template <class Clock>
  REDTUNE_DEVICE bool is_reached(Clock now_ns) {
    word_ += one_poll;
    if (word_ >= one_poll) return false;
    const u32 tick = (now_ns() >> 20) % one_tick;
    const u32 passed = lesser((tick - word_) % one_tick, 2U);
    word_ = (word_ / one_tick + passed) * one_tick + tick;
    return word_ > limit_ticks * one_tick;
  }

 private:
  static constexpr u32 one_poll = 1 << 22;
  static constexpr u32 one_tick = 1 << 9;
  static constexpr u32 limit_ticks = 7630;

  // From the top: 10 bits of polls, 13 of ticks waited, and 9 of the last tick seen. In separate registers
  // they would cost some kernels occupancy.
  u32 word_ = 0;
};

}  // namespace redtune::detail
