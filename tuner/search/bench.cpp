#include "tuner/search/bench.hpp"

#include <algorithm>
#include <cmath>
#include <future>

#include "tuner/input/request.hpp"
#include "tuner/report/disturbance.hpp"
#include "tuner/search/kernel_configs.hpp"
#include "tuner/search/precompile.hpp"

namespace redtune::tuner {

using harness::Batch;
using harness::Outcome;
using harness::Status;

namespace {

// A GPU that is always disturbed must not multiply the time of the whole run.
constexpr u32 max_batch_retakes = 2;
constexpr u32 max_workload_retakes = 8;

Verdict verdict_of(const Outcome& outcome) {
  switch (outcome.status) {
    case Status::ok: return Verdict::ok;
    case Status::refused: return outcome.unrecorded ? Verdict::skipped : Verdict::refused;
    case Status::compile_failed: return Verdict::compile_failed;
    case Status::launch_failed: return Verdict::launch_failed;
    case Status::wrong: return Verdict::wrong;
    case Status::faulted: return Verdict::faulted;
    case Status::hung: break;
  }
  return Verdict::hung;
}

std::vector<Outcome> measure_pool(const Bench& bench, Space& space, const Pool& pool, Batch batch) {
  if (pool.empty()) return {};
  for (const size_t index : pool) batch.subjects.push_back({.candidate = candidate_of(space.trials[index])});
  return measure(bench, space, batch);
}

Space empty_space(const Bench& bench, const harness::Workload& workload) {
  Space space = {.rules = bench.rules, .workload = workload, .name = workload_name(workload)};
  bench.progress.step(space.name, "preparing", 0, 1);
  return space;
}

void remove_failed(const Space& space, Pool& pool) {
  std::erase_if(pool, [&](size_t index) { return space.trials[index].verdict != Verdict::ok; });
}

}  // namespace

Space open_space(const Bench& bench, const harness::Workload& workload, const Axes& axes) {
  if (workload.kernel) return open_kernel_space(bench, workload, kernel_configs(*workload.kernel, axes));
  Space space = empty_space(bench, workload);
  space.prepared =
      bench.measurer.prepare(workload, variants_needed(axes, workload, bench.rules.device.limits));
  add_configs(space, axes);
  return space;
}

Space open_kernel_space(const Bench& bench, const harness::Workload& workload,
                        const std::vector<harness::Candidate>& configs) {
  Space space = empty_space(bench, workload);
  for (const harness::Candidate& config : configs) add_kernel_config(space, config);
  // Meanwhile the worker starts its context and makes the data.
  auto compiled =
      std::async(std::launch::async, precompile, workload.kernel.value(), definitions_needed(space),
                 bench.rules.device.limits.architecture, bench.budget.left_s() / 2);
  space.prepared = bench.measurer.prepare(workload, {});
  compiled.get();
  return space;
}

std::vector<Outcome> measure(const Bench& bench, Space& space, const Batch& batch) {
  for (u32 retakes = 0;; ++retakes, ++space.retakes) {
    std::vector<Outcome> outcomes = bench.measurer.measure(batch);
    const std::string disturbance = disturbance_in(
        batch, outcomes, floor_bound(space.workload, space.prepared.problem, bench.rules.device));
    if (disturbance.empty() || batch.audit) return outcomes;
    // A failure stands whatever the disturbance, and might not show again.
    const bool spent = retakes == max_batch_retakes || space.retakes == max_workload_retakes;
    if (spent || bench.budget.left_s() == 0 ||
        std::ranges::contains(outcomes, Status::wrong, &Outcome::status)) {
      space.warnings.insert(std::string(disturbed_warning) + disturbance);
      return outcomes;
    }
  }
}

void record(Trial& trial, const Outcome& outcome) {
  trial.verdict = verdict_of(outcome);
  trial.reason = outcome.reason;
  trial.unrecorded = outcome.unrecorded;
  trial.samples_us.append_range(outcome.samples_us);
  if (trial.verdict != Verdict::ok) trial.samples_us.clear();
}

std::vector<std::vector<double>> sample(const Bench& bench, Space& space, Pool& pool, size_t samples) {
  std::vector<Outcome> outcomes = measure_pool(bench, space, pool, {.samples = static_cast<u32>(samples)});
  std::vector<std::vector<double>> fresh;
  for (size_t i = 0; i < pool.size(); ++i) {
    record(space.trials[pool[i]], outcomes[i]);
    if (outcomes[i].status == Status::ok) fresh.push_back(std::move(outcomes[i].samples_us));
  }
  remove_failed(space, pool);
  return fresh;
}

void audit(const Bench& bench, Space& space, Pool& pool) {
  Pool unchecked = pool;
  std::erase_if(unchecked, [&](size_t index) { return space.trials[index].audited; });
  bench.progress.step(space.name, "verifying", 0, unchecked.size());
  const std::vector<Outcome> outcomes = measure_pool(bench, space, unchecked, {.audit = true});
  for (size_t i = 0; i < unchecked.size(); ++i) {
    Trial& trial = space.trials[unchecked[i]];
    trial.audited = true;
    if (outcomes[i].status != Status::ok || trial.samples_us.empty()) record(trial, outcomes[i]);
  }
  remove_failed(space, pool);
}

// Noise is a smaller part of a longer kernel, so it gets fewer samples, though more time.
size_t step_samples(const Bench& bench, double time_us, double steps_left) {
  const double cost_us = time_us + sample_overhead_us;
  const double wanted = bench.method.effort * 6500 / std::sqrt(cost_us);
  return static_cast<size_t>(std::min(wanted, bench.budget.left_s() * 1e6 / steps_left / cost_us));
}

}  // namespace redtune::tuner
