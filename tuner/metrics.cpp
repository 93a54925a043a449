#include "tuner/metrics.hpp"

#include <algorithm>

#include "tuner/describe.hpp"

namespace redtune::tuner {
namespace {

std::optional<double> ratio(double numerator, double denominator) {
  if (numerator <= 0 || denominator <= 0) return std::nullopt;
  return numerator / denominator;
}

}  // namespace

Timing timing_of(std::vector<double> samples_us) {
  if (samples_us.empty()) return {};
  std::vector<double> sorted = samples_us;
  std::ranges::sort(sorted);
  return {(sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2, std::move(samples_us)};
}

u64 moved_bytes(const WorkloadResult& result) {
  return read_bytes(result.problem) + written_bytes(result.problem);
}

double gb_per_s(const WorkloadResult& result, double time_us) {
  return ratio(static_cast<double>(moved_bytes(result)), time_us * 1e3).value_or(0);
}

double percent_of_peak(const harness::Device& device, double gb_per_s) {
  return ratio(100 * gb_per_s, device.peak_gb_per_s).value_or(0);
}

std::optional<double> time_over_floor(const WorkloadResult& result) {
  if (!result.best) return std::nullopt;
  return ratio(result.best->timing.time_us, result.floor.time_us);
}

std::optional<double> speedup_on(const WorkloadResult& result, const std::string& peer) {
  const auto found = result.peers.find(peer);
  if (!result.best || found == result.peers.end()) return std::nullopt;
  return ratio(found->second.time_us, result.best->timing.time_us);
}

size_t count_verdict(const WorkloadResult& result, Verdict verdict) {
  const auto omitted = result.omitted.find(std::string(name_of(verdict)));
  return std::ranges::count(result.candidates, verdict, &CandidateResult::verdict) +
         (omitted == result.omitted.end() ? 0 : omitted->second);
}

size_t configs_measured(const WorkloadResult& result) { return count_verdict(result, Verdict::ok); }

std::map<Verdict, size_t> count_verdicts(const Report& report) {
  std::map<Verdict, size_t> counts;
  for (const WorkloadResult& result : report.workloads) {
    for (size_t i = 0; i < verdict_names.size(); ++i) {
      const auto verdict = static_cast<Verdict>(i);
      if (const size_t count = count_verdict(result, verdict); count != 0) counts[verdict] += count;
    }
  }
  return counts;
}

}  // namespace redtune::tuner
