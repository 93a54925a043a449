// Samples configs on one GPU, retakes disturbed ones, and notes failures in the space.
#pragma once

#include <optional>
#include <vector>

#include "tuner/base/budget.hpp"
#include "tuner/search/progress.hpp"
#include "tuner/search/space.hpp"

namespace redtune::tuner {

// Roughly what a sample costs beyond its kernel: evicting the cache, and poisoning and checking the output.
inline constexpr double sample_overhead_us = 70;

struct Method {
  bool exhaustive = false;     // `sweep`: no config is dropped on a bound or on one sample.
  std::optional<u32> samples;  // Of each config in a sweep.
  double effort = 1;           // Scales the samples of every step after screening.
};

struct Bench {
  harness::Measurer& measurer;
  Progress& progress;
  Rules rules;
  Method method;
  Budget budget;

  // With a share of what is left of the budget.
  [[nodiscard]] Bench part(double fraction) const {
    return {measurer, progress, rules, method, budget.share(fraction)};
  }
};

// Makes the workload the measurer's current one, and lists its configs.
Space open_space(const Bench& bench, const harness::Workload& workload, const Axes& axes);

// The same for these configs of the workload's kernel.
Space open_kernel_space(const Bench& bench, const harness::Workload& workload,
                        const std::vector<harness::Candidate>& configs);

// A disturbed batch is retaken whole, so that its samples stay interleaved. When it cannot be, the space
// gets a warning.
std::vector<harness::Outcome> measure(const Bench& bench, Space& space, const harness::Batch& batch);

// Gives the trial the outcome's samples, or its failure.
void record(Trial& trial, const harness::Outcome& outcome);

// Each measures the pool side by side, and removes from it the trials that fail. `sample` adds to the
// trials' samples, and returns the new ones in the order of what is left of the pool.
std::vector<std::vector<double>> sample(const Bench& bench, Space& space, Pool& pool, size_t samples);
void audit(const Bench& bench, Space& space, Pool& pool);

// How many samples one step of the search takes in all, of kernels that take about `time_us`, when it is
// the first of `steps_left` that share the budget.
size_t step_samples(const Bench& bench, double time_us, double steps_left);

}  // namespace redtune::tuner
