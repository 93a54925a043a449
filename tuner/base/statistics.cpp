#include "tuner/base/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace redtune::tuner {

double median_of(std::vector<double> values) {
  if (values.empty()) return 0;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double mean_of(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

double geometric_mean_of(std::span<const double> values) {
  double log_sum = 0;
  for (const double value : values) log_sum += std::log(value);
  return std::exp(log_sum / static_cast<double>(values.size()));
}

double squared_deviations(std::span<const double> values) {
  const double mean = mean_of(values);
  double sum = 0;
  for (const double value : values) sum += (value - mean) * (value - mean);
  return sum;
}

std::span<const double> trimmed(std::span<const double> sorted, size_t parts) {
  const size_t cut = sorted.size() / parts;
  return sorted.subspan(cut, sorted.size() - 2 * cut);
}

}  // namespace redtune::tuner
