#include "tuner/gate/estimate.hpp"

#include <algorithm>
#include <cmath>

#include <boost/math/distributions/students_t.hpp>

#include "tuner/base/statistics.hpp"

namespace redtune::tuner::gate {
namespace {

// The assumed ProcessNoise weighs as much as this many processes that were really seen.
constexpr double assumed_processes = 6;

double square(double value) { return value * value; }

// A sum of independent variances, with its degrees of freedom by Satterthwaite's rule.
struct Variance {
  double total = 0;
  double uncertainty = 0;

  void add(double variance, double degrees_of_freedom) {
    total += variance;
    uncertainty += square(variance) / degrees_of_freedom;
  }
  [[nodiscard]] double degrees_of_freedom() const {
    return uncertainty > 0 ? square(total) / uncertainty : 1;
  }
};

struct Centre {
  double time_us = 0;
  double variance = 0;  // Of time_us.
  double degrees_of_freedom = 1;
};

// The mean of the middle 60%, with Yuen's variance. Like the median it ignores spikes; unlike it, it moves by
// less than the timer's step and does not jump between the humps of a two-humped sample.
Centre trimmed_mean(std::vector<double> samples) {
  if (samples.empty()) return {};
  std::ranges::sort(samples);
  const auto middle = trimmed(samples, 5);
  const double low = middle.front();
  const double high = middle.back();
  for (double& sample : samples) sample = std::clamp(sample, low, high);
  const auto kept = static_cast<double>(middle.size());
  return {mean_of(middle), squared_deviations(samples) / (kept * (kept - 1)), kept - 1};
}

// The old or the new runs. All times are means over the processes.
struct Side {
  double processes = 0;
  double time_us = 0;
  double control_us = 0;
  Variance sampling;           // Of time_us - control_us.
  double sample_variance = 0;  // Of a single sample.
  double unexplained = 0;      // The squared deviations between processes, less what sampling accounts for.
};

Side summarise(const std::vector<Run>& runs) {
  Side side{.processes = static_cast<double>(runs.size())};
  std::vector<double> net_us;
  for (const Run& run : runs) {
    const Centre kernel = trimmed_mean(run.samples_us);
    const Centre control = trimmed_mean(run.control_us);
    net_us.push_back(kernel.time_us - control.time_us);
    side.time_us += kernel.time_us / side.processes;
    side.control_us += control.time_us / side.processes;
    side.sample_variance += kernel.variance * static_cast<double>(run.samples_us.size()) / side.processes;
    for (const Centre& part : {kernel, control}) {
      side.sampling.add(part.variance / square(side.processes), part.degrees_of_freedom);
    }
  }
  side.unexplained = squared_deviations(net_us) - (side.processes - 1) * side.processes * side.sampling.total;
  return side;
}

// Both sides are taken to vary alike, so a baseline from one process is as uncertain as today's processes
// turn out to be.
Variance variance_of_difference(const std::vector<Side>& sides, const ProcessNoise& noise) {
  Variance variance;
  double unexplained = 0;
  double seen = 0;
  double weight = 0;
  for (const Side& side : sides) {
    variance.add(side.sampling.total, side.sampling.degrees_of_freedom());
    unexplained += side.unexplained;
    seen += side.processes - 1;
    weight += 1 / side.processes;
  }
  const double assumed = square(noise.absolute_us) + square(noise.share_of_time * sides.front().time_us) +
                         square(noise.share_of_spread) * sides.front().sample_variance;
  const double between =
      (assumed_processes * assumed + std::max(unexplained, 0.0)) / (assumed_processes + seen);
  variance.add(weight * between, assumed_processes + seen);
  return variance;
}

}  // namespace

Change estimate_change(const Evidence& evidence, const ProcessNoise& noise) {
  const Side after = summarise(evidence.after);
  Change change{.before_us = after.control_us, .by_us = after.time_us - after.control_us};
  std::vector<Side> sides = {after};
  if (!evidence.paired) {
    const Side before = summarise(evidence.before);
    change.before_us = before.time_us;
    change.by_us -= before.time_us - before.control_us;
    change.control_by_us = after.control_us - before.control_us;
    sides = {before, after};
  }
  const Variance variance = variance_of_difference(sides, noise);
  change.standard_error_us = std::sqrt(variance.total);
  change.degrees_of_freedom = variance.degrees_of_freedom();
  return change;
}

double margin_us(const Change& change, double risk) {
  return change.standard_error_us * quantile(boost::math::students_t(change.degrees_of_freedom), 1 - risk);
}

}  // namespace redtune::tuner::gate
