// How much a time has changed, and how well that is known. docs/gate.md explains the model.
#pragma once

#include <vector>

namespace redtune::tuner::gate {

// What one process measured. The control shares the process's offset, so subtracting it removes that.
struct Run {
  std::vector<double> samples_us;
  std::vector<double> control_us;  // Empty if there is no control.
};

// The floor's samples from the same rounds as the subject's, with the empty kernel's as their control.
struct Floors {
  std::vector<Run> before;
  std::vector<Run> after;
};

struct Evidence {
  std::vector<Run> before;  // Empty if `paired`.
  std::vector<Run> after;
  bool paired = false;  // The control of each run is the old kernel itself.
  Floors floors;
};

// How far processes are assumed to differ, as a standard deviation, until several have been seen. No number
// of samples from one process can show this. The three parts add in squares.
struct ProcessNoise {
  double absolute_us = 0;
  double share_of_time = 0;
  double share_of_spread = 0;  // Of the samples' own standard deviation.
};

inline constexpr ProcessNoise gpu_noise = {.absolute_us = 0.05, .share_of_time = 0.002};

struct Change {
  double before_us = 0;
  double by_us = 0;  // Above zero for a slow-down.
  double standard_error_us = 0;
  double degrees_of_freedom = 1;
  double control_by_us = 0;  // The control's own change, which `by_us` leaves out. Zero if paired.
};

// Fewer cannot be trimmed and still show a spread.
inline constexpr int min_samples = 5;

// Every list of samples, but for an absent control, must have min_samples.
Change estimate_change(const Evidence& evidence, const ProcessNoise& noise);

// The true change lies more than this above the estimate with probability `risk`, and likewise below.
double margin_us(const Change& change, double risk);

}  // namespace redtune::tuner::gate
