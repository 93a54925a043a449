#include "tuner/report/disturbance.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tuner/base/statistics.hpp"

namespace redtune::tuner {
namespace {

using harness::Outcome;
using harness::Subject;

constexpr size_t least_samples = 5;

// How far the middle 60% of the samples may spread, which are those that a time is made of.
struct Spread {
  double fixed_us;
  double share;
};
constexpr Spread device_spread = {4, 0.04};
constexpr Spread host_spread = {20, 0.1};

// Once a launch and the first loads are paid for, an H100 or H200 reads at over 85% of its peak. Memory on a
// narrower bus than HBM's may lose much to ECC, or be shared with the CPU.
constexpr u32 hbm_bus_bits = 2048;
constexpr double least_share_of_hbm = 0.65;
constexpr double least_share_of_other = 0.4;
constexpr double first_loads_us = 5;

std::string scatter_in(std::vector<double> samples_us, std::string_view subject, Spread allowed) {
  if (samples_us.size() < least_samples) return "";
  std::ranges::sort(samples_us);
  const auto middle = trimmed(samples_us, 5);
  const double low_us = middle.front();
  const double high_us = middle.back();
  if (high_us - low_us <= allowed.fixed_us + allowed.share * low_us) return "";
  return fmt::format("the times of {} scatter from {:.4g} to {:.4g} µs", subject, low_us, high_us);
}

}  // namespace

FloorBound floor_bound(const harness::Workload& workload, const Problem& problem, const Device& device) {
  if (workload.memory != Memory::device) return {.on_host = true};
  if (device.peak_gb_per_s <= 0) return {};
  return {static_cast<double>(read_bytes(problem) + written_bytes(problem)) / device.peak_gb_per_s / 1e3,
          device.memory_bus_bits >= hbm_bus_bits ? least_share_of_hbm : least_share_of_other};
}

std::string disturbance_in(const std::vector<double>& floor_us, const std::vector<double>& empty_us,
                           const FloorBound& bound) {
  std::string cause = scatter_in(floor_us, "the floor", bound.on_host ? host_spread : device_spread);
  if (cause.empty()) cause = scatter_in(empty_us, "an empty kernel", device_spread);
  if (!cause.empty() || bound.at_peak_us == 0 || std::min(floor_us.size(), empty_us.size()) < least_samples)
    return cause;
  const double reading_us = median_of(floor_us) - median_of(empty_us);
  if (reading_us <= first_loads_us + bound.at_peak_us / bound.least_share) return "";
  return fmt::format("the floor reached only {:.0f}% of the peak bandwidth",
                     100 * bound.at_peak_us / reading_us);
}

std::string disturbance_in(const harness::Batch& batch, const std::vector<Outcome>& outcomes,
                           const FloorBound& bound) {
  for (const Outcome& outcome : outcomes) {
    if (!outcome.disturbance.empty()) return outcome.disturbance;
  }
  const auto samples_of = [&](Subject::Kind kind) {
    const auto found = std::ranges::find(batch.subjects, kind, &Subject::kind);
    return found == batch.subjects.end() ? std::vector<double>{}
                                         : outcomes.at(found - batch.subjects.begin()).samples_us;
  };
  return disturbance_in(samples_of(Subject::Kind::floor), samples_of(Subject::Kind::empty), bound);
}

std::string disturbance_in(const WorkloadResult& result, const Device& device) {
  for (const std::string& warning : result.warnings) {
    if (warning.starts_with(disturbed_warning)) return warning.substr(disturbed_warning.size());
  }
  return disturbance_in(result.floor.samples_us, result.empty_kernel.samples_us,
                        floor_bound(result.workload, result.problem, device));
}

}  // namespace redtune::tuner
