// The time that a thread has spent polling, without the time for which its kernel was stopped.
#pragma once

#include "redtune/base.hpp"

namespace redtune::detail {

// The clock is read once in 1,024 polls, which take under a tick of 2^20 ns. A longer gap, as when a debugger
// or another process has the GPU, counts as only two ticks.
class PollLimit {
 public:
  // Call it once a poll. True after eight seconds of them.
  template <class Clock>
  REDTUNE_DEVICE bool is_reached(Clock now_ns) {
    if (++count_ % interval_polls != 0) return false;
    const auto tick = static_cast<u32>(now_ns() >> 20);
    count_ = count_ - interval_polls + lesser(tick - last_tick_, 2U) * interval_polls;
    last_tick_ = tick;
    return count_ > limit_ticks * interval_polls;
  }

 private:
  static constexpr u32 interval_polls = 1024;
  static constexpr u32 limit_ticks = 7630;

  u32 count_ = 0;  // Ticks times 1,024, plus this interval's polls: one register for both.
  u32 last_tick_ = 0;
};

}  // namespace redtune::detail
