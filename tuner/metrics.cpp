#include "tuner/metrics.hpp"

#include <algorithm>

namespace redtune::tuner {
namespace {

std::optional<double> ratio(double numerator, double denominator) {
  if (numerator <= 0 || denominator <= 0) return std::nullopt;
  return numerator / denominator;
}

}  // namespace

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

size_t configs_measured(const WorkloadResult& result) {
  return std::ranges::count(result.candidates, Verdict::ok, &CandidateResult::verdict);
}

std::map<Verdict, size_t> count_verdicts(const Report& report) {
  std::map<Verdict, size_t> counts;
  for (const WorkloadResult& result : report.workloads) {
    for (const CandidateResult& candidate : result.candidates) ++counts[candidate.verdict];
  }
  return counts;
}

}  // namespace redtune::tuner
