#include "tuner/report/metrics.hpp"

#include <algorithm>

#include "tuner/base/statistics.hpp"
#include "tuner/report/describe.hpp"

namespace redtune::tuner {
namespace {

std::optional<double> ratio(double numerator, double denominator) {
  if (numerator <= 0 || denominator <= 0) return std::nullopt;
  return numerator / denominator;
}

}  // namespace

Timing timing_of(std::vector<double> samples_us) { return {median_of(samples_us), std::move(samples_us)}; }

u64 moved_bytes(const WorkloadResult& result) {
  return read_bytes(result.problem) + written_bytes(result.problem);
}

double gb_per_s(const WorkloadResult& result, double time_us) {
  return ratio(static_cast<double>(moved_bytes(result)), time_us * 1e3).value_or(0);
}

double percent_of_peak(const Device& device, double gb_per_s) {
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

std::optional<double> gain_on_current(const WorkloadResult& result) {
  if (!result.best || !result.current) return std::nullopt;
  return ratio(result.current->time_us, result.best->timing.time_us);
}

std::optional<double> time_over_built_in(const Report& report, const WorkloadResult& result) {
  if (!result.best || !result.workload.kernel || !result.workload.is_reduction()) return std::nullopt;
  harness::Workload plain = result.workload;
  plain.kernel.reset();
  const auto twin = std::ranges::find(report.workloads, plain, &WorkloadResult::workload);
  const bool tuned = twin != report.workloads.end() && twin->best;
  return ratio(result.best->timing.time_us,
               tuned ? twin->best->timing.time_us : result.library_default.value_or(Timing{}).time_us);
}

std::vector<NamedTiming> subjects_of(const WorkloadResult& result) {
  std::vector<NamedTiming> subjects;
  if (result.best) subjects.push_back({"best", &result.best->timing});
  if (result.library_default) subjects.push_back({"default", &*result.library_default});
  for (const auto& [peer, timing] : result.peers) subjects.push_back({peer, &timing});
  subjects.push_back({"floor", &result.floor});
  subjects.push_back({"empty_kernel", &result.empty_kernel});
  std::erase_if(subjects, [](const NamedTiming& named) { return named.timing->time_us == 0; });
  return subjects;
}

bool is_winner(const WorkloadResult& result, const CandidateResult& candidate) {
  return result.best && candidate.verdict == Verdict::ok &&
         result.best->config.variant == candidate.config.variant &&
         describe(result.best->config) == describe(candidate.config);
}

CandidateResult winner_as_candidate(const WorkloadResult& result) {
  const Winner& best = result.best.value();
  const auto listed = std::ranges::find_if(
      result.candidates, [&](const CandidateResult& candidate) { return is_winner(result, candidate); });
  return {.config = best.config,
          .launched_grid = best.launched_grid,
          .time_us = best.timing.time_us,
          .sample_count = static_cast<u32>(best.timing.samples_us.size()),
          .occupancy = listed == result.candidates.end() ? 0 : listed->occupancy};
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
