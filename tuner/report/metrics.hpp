// Figures derived from a report, so that every output agrees on them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tuner/report/report.hpp"

namespace redtune::tuner {

Timing timing_of(std::vector<double> samples_us);

// The bytes that any kernel must read and write.
u64 moved_bytes(const WorkloadResult& result);

// Zero where the time, or the peak, is zero.
double gb_per_s(const WorkloadResult& result, double time_us);
double percent_of_peak(const Device& device, double gb_per_s);

// The winner against the floor or a peer. Empty if either is missing.
std::optional<double> time_over_floor(const WorkloadResult& result);
std::optional<double> speedup_on(const WorkloadResult& result, const std::string& peer);

// A user's kernel: how many times as fast its winner is as its current launch.
std::optional<double> gain_on_current(const WorkloadResult& result);

// A user's winner over the built-in winner of the same workload, or over the default if the report has none.
std::optional<double> time_over_built_in(const Report& report, const WorkloadResult& result);

// The winner ("best"), "default", the peers, "floor" and "empty_kernel": those that have a time.
struct NamedTiming {
  std::string subject;
  const Timing* timing;
};
std::vector<NamedTiming> subjects_of(const WorkloadResult& result);

bool is_winner(const WorkloadResult& result, const CandidateResult& candidate);

// With the time of the samples that took no part in choosing it. There must be a winner.
CandidateResult winner_as_candidate(const WorkloadResult& result);

// These count the candidates that a trimmed report omits too.
size_t count_verdict(const WorkloadResult& result, Verdict verdict);
size_t configs_measured(const WorkloadResult& result);
std::map<Verdict, size_t> count_verdicts(const Report& report);

}  // namespace redtune::tuner
