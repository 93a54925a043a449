#include "tests/tuner/simulated_gpu.hpp"

#include <algorithm>
#include <cmath>

#include "harness/catalog.hpp"
#include "redtune/plan.hpp"
#include "runtime/errors.hpp"
#include "tests/kernels/devices.hpp"
#include "tuner/search/bench.hpp"
#include "tuner/search/default_space.hpp"
#include "tuner/search/estimate.hpp"

namespace redtune::tuner::simulation {

using harness::Subject;

namespace {

constexpr double launch_us = 3.2;
constexpr double audit_s = 0.1;
constexpr KernelLimits kernel = {.registers = 32, .static_shared_bytes = 128};

double floor_us(const Problem& problem) {
  return launch_us + static_cast<double>(read_bytes(problem)) / 3.2e6;
}

// Between 0 and 1: what no model explains, so that only measuring finds the best.
double quirk(u64 key) {
  return static_cast<double>(((key * 0x9e3779b97f4a7c15) ^ (key >> 7)) * 0xbf58476d1ce4e5b9 >> 54) / 1024;
}

}  // namespace

Device device(int index) {
  return {.name = "Simulated GPU",
          .uuid = "GPU-" + std::to_string(index),
          .limits = test::sm_90,
          .memory_bytes = u64{80} << 30,
          .l2_bytes = u64{50} << 20,
          .clock_khz = 1980000,
          .memory_clock_khz = 2619000,
          .memory_bus_bits = 5120,
          .peak_gb_per_s = 3352};
}

double true_time_us(const Config& config, const Problem& problem) {
  static const Device gpu = device();
  const Plan plan = make_plan(config, problem, gpu.limits, kernel);
  if (!plan.refusal.empty()) return unlimited;
  if (plan.launches.empty()) return launch_us;
  const auto blocks = static_cast<double>(volume(plan.launches.front().grid));
  const u64 kind = static_cast<u64>(config.variant) * 2048 + volume(config.block);
  const double streaming_us =
      (floor_us(problem) - launch_us) * (1 + 0.06 * quirk(kind) + 0.002 * std::abs(std::log2(blocks / 528)));
  const double waiting_us = 2.5 * lower_bound(plan, problem, gpu, false).time_us;
  const double finish_us =
      blocks == 1 ? 0 : (plan.deterministic ? 1 : 0.2) + 0.4 * quirk(kind + 1) + 0.02 * std::sqrt(blocks);
  const auto further_launches = static_cast<double>(plan.launches.size() - 1);
  return launch_us + std::pow(std::pow(streaming_us, 4) + std::pow(waiting_us, 4), 0.25) + finish_us +
         1.5 * further_launches;
}

harness::Prepared Gpu::prepare(const harness::Workload& workload, const std::vector<std::string>& variants) {
  const u64 mean_length = std::max<u64>(1, (workload.lengths.min + workload.lengths.max) / 2);
  const u64 elements = workload.shape.back();
  const bool stressed = workload.stress.segments != 0;
  problem =
      harness::problem_of(workload, stressed ? workload.stress.segments : divide_up(elements, mean_length));
  problem.longest_segment = std::min(workload.lengths.max, elements);
  prepared_workloads.push_back(workload);
  if (read_bytes(problem) > identity.memory_bytes) throw InputError("the workload is too large for this GPU");
  compiled_ = variants;
  harness::Prepared prepared = {.problem = problem, .peers = {"cub", "thrust"}};
  for (const std::string& name : variants)
    prepared.variants[name] = {kernel, name == broken_variant ? "error: no such name\nmore" : ""};
  return prepared;
}

std::vector<harness::Outcome> Gpu::measure(const harness::Batch& batch) {
  batches.push_back(batch);
  if (batch.audit) busy_s += audit_s;
  std::vector<harness::Outcome> outcomes;
  for (const Subject& subject : batch.subjects) {
    harness::Outcome& outcome = outcomes.emplace_back();
    const double time_us = time_of(subject);
    for (u32 i = 0; i < batch.samples; ++i)
      outcome.samples_us.push_back(noisy ? with_noise(time_us) : time_us);
    busy_s += batch.samples * (time_us + sample_overhead_us) / 1e6;
    if (tamper) tamper(batch, subject, outcome);
  }
  return outcomes;
}

double Gpu::time_of(const Subject& subject) const {
  const std::string& name = subject.candidate.variant;
  if (subject.kind == Subject::Kind::empty) return launch_us;
  if (subject.kind == Subject::Kind::floor) return floor_us(problem);
  if (subject.kind == Subject::Kind::peer) return 1.03 * floor_us(problem) + (name == "cub" ? 3 : 50);
  if (is_own(prepared_workloads.back(), subject.candidate))
    return floor_us(problem) * (1.1 + quirk(std::hash<std::string>()(subject.candidate.parameters)));
  const double time_us = true_time_us(harness::config_of(subject.candidate).value_or(Config{}), problem);
  // Beside a user's kernel, the default is compiled when it is first timed.
  const bool on_demand = subject.is_default && prepared_workloads.back().kernel;
  if (time_us == unlimited || !(on_demand || std::ranges::contains(compiled_, name)))
    throw std::logic_error(name + " is illegal or was not prepared");
  return time_us;
}

// A bell, a second hump, rare spikes, and the timer's tick.
double Gpu::with_noise(double time_us) {
  const double luck = std::uniform_real_distribution<>()(random_);
  time_us += std::normal_distribution<>(0, std::hypot(0.15, 0.005 * time_us))(random_);
  time_us += (luck < 0.15 ? 0.9 : 0) + (luck < 0.005 ? 20 : 0);
  return std::round(time_us / timer_tick_us) * timer_tick_us;
}

}  // namespace redtune::tuner::simulation
