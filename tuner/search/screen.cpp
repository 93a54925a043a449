#include "tuner/search/screen.hpp"

#include <fmt/format.h>

#include <span>
#include <tuple>

#include "harness/catalog.hpp"
#include "runtime/calls.hpp"
#include "tuner/search/default_space.hpp"
#include "tuner/search/estimate.hpp"
#include "tuner/search/kernel_configs.hpp"

namespace redtune::tuner {
namespace {

// The first batch is small: it gives the time with which the others' lower bounds are compared.
constexpr size_t least_batch = 16;
constexpr size_t largest_batch = 512;
constexpr double batch_s = 0.1;

// A hopeless config gets another chance when the one that ruled it out has proved wrong.
bool is_waiting(const Trial& trial) {
  return trial.verdict == Verdict::hopeless || (trial.verdict == Verdict::skipped && !trial.unrecorded);
}

// The library's default or the user's current launch, then by bound in coarse steps, then by launches. Within
// those the order is scattered, so that a short budget sees some of every variant and block.
Pool screening_order(const Space& space) {
  const Device& device = space.rules.device;
  const auto signature_of_default = [&] {
    const Config usual = default_config(reduction_of(space.workload, space.prepared.problem), device.limits);
    return launch_signature(usual, plan_of(usual, space.workload, space.prepared, device.limits));
  };
  const auto found = space.by_launches.find(
      space.workload.kernel
          ? current_config(space.workload, device.limits).transform(own_signature).value_or(0)
          : signature_of_default());
  const size_t first = found == space.by_launches.end() ? space.trials.size() : found->second;
  const double ideal_us =
      3 + static_cast<double>(read_bytes(space.prepared.problem)) / std::max(device.peak_gb_per_s, 1.0) / 1e3;
  Pool queue;
  for (size_t index = 0; index < space.trials.size(); ++index) {
    if (is_waiting(space.trials[index])) queue.push_back(index);
  }
  std::ranges::sort(queue, {}, [&](size_t index) {
    constexpr u64 golden_ratio = 0x9e3779b97f4a7c15;
    const Trial& trial = space.trials[index];
    return std::tuple(index != first, static_cast<u64>(2 * trial.bound_us / ideal_us),
                      !trial.exclusion.empty(), trial.launches, index * golden_ratio);
  });
  return queue;
}

void rule_out(const Space& space, Trial& trial, double best_us) {
  const Rules& rules = space.rules;
  const LowerBound bound =
      lower_bound(plan_of(trial.config, space.workload, space.prepared, rules.device.limits),
                  space.prepared.problem, rules.device, rules.warm_cache);
  trial.verdict = Verdict::hopeless;
  trial.reason =
      fmt::format("needs at least {:.1f} µs ({}); another took {:.1f}", bound.time_us, bound.reason, best_us);
}

double fastest_contender_us(const Space& space, const Pool& pool) {
  double best_us = unlimited;
  for (const size_t index : pool) {
    const Trial& trial = space.trials[index];
    if (trial.exclusion.empty()) best_us = std::min(best_us, estimate(trial.samples_us).time_us);
  }
  return best_us;
}

// As many configs as fit into `allowed_s`, if they take as long as those of the last batch.
size_t next_batch_size(const std::vector<std::vector<double>>& last, double allowed_s) {
  double cost_us = sample_overhead_us;
  for (const std::vector<double>& samples_us : last)
    cost_us += samples_us.front() / static_cast<double>(last.size());
  return std::clamp(static_cast<size_t>(std::max(allowed_s, 0.0) * 1e6 / cost_us), least_batch,
                    largest_batch);
}

void sample_once(const Bench& bench, Space& space, const Pool& queue) {
  const double reserve_s = std::min(0.5 * bench.budget.left_s(), 2.0);
  double best_us = fastest_contender_us(space, contenders(space));
  size_t batch_size = least_batch;
  size_t unseen = 0;
  for (size_t next = 0; next < queue.size();) {
    bench.progress.step(space.name, "screening", next, queue.size());
    const bool out_of_time = best_us != unlimited && bench.budget.left_s() <= reserve_s;
    Pool batch;
    for (; next < queue.size() && batch.size() < batch_size; ++next) {
      Trial& trial = space.trials[queue[next]];
      if (!bench.method.exhaustive && trial.bound_us > best_us) {
        rule_out(space, trial, best_us);
      } else if (out_of_time) {
        trial.verdict = Verdict::skipped;
        trial.reason = budget_ran_out;
        ++unseen;
      } else {
        batch.push_back(queue[next]);
      }
    }
    const auto fresh = sample(bench, space, batch, 1);
    best_us = std::min(best_us, fastest_contender_us(space, batch));
    batch_size = next_batch_size(fresh, std::min(batch_s, (bench.budget.left_s() - reserve_s) / 2));
  }
  std::erase_if(space.warnings,
                [](const std::string& warning) { return warning.starts_with(budget_ran_out); });
  if (unseen > 0) space.warnings.insert(fmt::format("{} with {} configs unseen", budget_ran_out, unseen));
}

void sample_in_full(const Bench& bench, Space& space, Pool queue) {
  constexpr size_t chunk_size = 128;
  // Unless told how many samples to take, do not spend minutes on configs that one sample shows to be far
  // off.
  constexpr Margin worth_repeating = {9, 1000};
  const double best_us = fastest_contender_us(space, contenders(space));
  const u32 samples = bench.method.samples.value_or(default_sweep_samples);
  std::erase_if(queue, [&](size_t index) {
    const Trial& trial = space.trials[index];
    if (trial.verdict != Verdict::ok || samples == 1) return true;
    return !bench.method.samples && !worth_repeating.admits(trial.samples_us.front(), best_us);
  });
  for (size_t first = 0; first < queue.size(); first += chunk_size) {
    bench.progress.step(space.name, "timing", first, queue.size());
    const auto members = std::span(queue).subspan(first, std::min(chunk_size, queue.size() - first));
    Pool chunk(members.begin(), members.end());
    sample(bench, space, chunk, samples - 1);
  }
}

}  // namespace

void screen(const Bench& bench, Space& space) {
  const Pool queue = screening_order(space);
  sample_once(bench, space, queue);
  if (bench.method.exhaustive) sample_in_full(bench, space, queue);
}

}  // namespace redtune::tuner
