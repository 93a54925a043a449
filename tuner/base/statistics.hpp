// Every statistic of a list of samples. A report shows the median. The search and the gate compare trimmed
// means, which ignore spikes as the median does, but move by less than the timer's tick.
#pragma once

#include <span>
#include <vector>

namespace redtune::tuner {

// Zero if there are no values.
double median_of(std::vector<double> values);

// These need at least one value.
double mean_of(std::span<const double> values);
double geometric_mean_of(std::span<const double> values);
double squared_deviations(std::span<const double> values);  // Their sum, about the mean.

// Sorted values without the lowest and the highest of `parts` equal parts. `parts` is at least 3.
std::span<const double> trimmed(std::span<const double> sorted, size_t parts);

}  // namespace redtune::tuner
