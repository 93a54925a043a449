// What a few noisy samples say about a config's time.
#pragma once

#include <algorithm>
#include <vector>

namespace redtune::tuner {

// The resolution of CUDA's event timer.
inline constexpr double timer_tick_us = 0.032;

struct Estimate {
  double time_us = 0;
  double error_us = 0;  // One standard error.
};

// The mean of the middle third of the samples. Of two samples it takes the faster, since noise mostly adds
// time. There must be at least one.
Estimate estimate(std::vector<double> samples_us);

// A difference that is relative for long kernels and absolute for short ones.
struct Margin {
  double fraction = 0;
  double least_us = 0;

  [[nodiscard]] double at(double time_us) const { return std::max(fraction * time_us, least_us); }
  [[nodiscard]] bool admits(double time_us, double best_us) const { return time_us <= best_us + at(best_us); }
};

// Both too close to matter, and too close for the samples to tell apart.
bool is_tie(const Estimate& other, const Estimate& fastest);

}  // namespace redtune::tuner
