#include "tuner/search/estimate.hpp"

#include <cmath>

#include "tuner/base/statistics.hpp"

namespace redtune::tuner {

Estimate estimate(std::vector<double> samples_us) {
  std::ranges::sort(samples_us);
  const size_t count = samples_us.size();
  if (count <= 2)
    return {samples_us.front(), std::max(samples_us.back() - samples_us.front(), timer_tick_us)};
  // The rank of the true median among the samples has a standard deviation of sqrt(count) / 2.
  const auto lower = static_cast<size_t>((static_cast<double>(count) - std::sqrt(count)) / 2);
  return {mean_of(trimmed(samples_us, 3)),
          std::max(samples_us[count - 1 - lower] - samples_us[lower], timer_tick_us) / 2};
}

bool is_tie(const Estimate& other, const Estimate& fastest) {
  constexpr Margin negligible = {0.003, 0.03};
  return negligible.admits(other.time_us, fastest.time_us) &&
         other.time_us - fastest.time_us <= 2 * std::hypot(other.error_us, fastest.error_us);
}

}  // namespace redtune::tuner
