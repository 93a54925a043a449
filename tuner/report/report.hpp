// The report: all that a run measured. docs/report-format.md describes its JSON form.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/measurer.hpp"

namespace redtune::tuner {

// The median of `samples_us`.
struct Timing {
  double time_us = 0;
  std::vector<double> samples_us;
};

// How far a config got. Only `ok` has a time.
enum class Verdict {
  ok,
  refused,     // Illegal on this GPU, kernel or shape.
  equivalent,  // Makes the same launches as another config.
  hopeless,    // Its lower bound rules it out.
  skipped,     // The budget ran out, or the replayed recording lacks it.
  compile_failed,
  launch_failed,
  wrong,
  faulted,
  hung,
};

struct CandidateResult {
  harness::Candidate config;
  Dim3 launched_grid;  // Of the first launch; zeros if there is no plan.
  Verdict verdict = Verdict::ok;
  std::string reason;  // Why it has no time, or why its time may not win.
  double time_us = 0;
  u32 sample_count = 0;
  double occupancy = 0;  // Resident threads over the multiprocessor's limit.
};

struct Winner {
  harness::Candidate config;
  Dim3 launched_grid;
  Timing timing;                         // From samples that took no part in choosing it.
  std::vector<harness::Candidate> ties;  // Statistically as fast, but less simple.
  bool any_lengths = false;  // Segments: it keeps up with the default on other lengths, within its coverage.
};

// The layout by which variants and header rows are chosen. A batch's is whole, though its problem has rows.
inline Layout served_layout(const harness::Workload& workload, const Problem& problem) {
  return workload.layout == Layout::tensor ? problem.layout : workload.layout;
}

// The sizes for which a header uses a winner; see TunedRow.
struct Coverage {
  Range rows;
  Range columns;
};

struct WorkloadResult {
  std::string name;  // Such as rows/argmax/f16/32x128256.
  harness::Workload workload;
  Problem problem;
  std::map<std::string, harness::CompiledVariant> variants;
  // The floor, the empty kernel, the default and the peers are sampled in the same rounds as the winner.
  Timing floor;
  Timing empty_kernel;
  std::optional<Timing> library_default;
  std::map<std::string, Timing> peers;
  std::optional<Winner> best;  // Empty if no config that may win was right.
  u32 processes = 1;           // The samples above are this many equal parts, each from its own process.
  Coverage coverage;
  std::vector<CandidateResult> candidates;
  std::map<std::string, u64> omitted;  // By verdict: how many candidates a trimmed report leaves out.
  std::vector<std::string> warnings;   // Disturbed samples that could not be retaken, a spent budget.
  double tuning_s = 0;
  std::optional<Timing> current;  // Of KernelSpec::current, from the same rounds as the winner.
};

struct Environment {
  std::string redtune_version;
  std::string driver;
  std::string toolkit;
  std::string source_hash;
  std::string command;
  u64 seed = 0;
  bool warm_cache = false;
  std::string update_command;  // If the times were taken again after `command`.
};

// Says that a report is one part of a run that --shard split.
struct Shard {
  u32 index = 0;  // From 1.
  u32 count = 0;
  std::string run_hash;        // Of the whole run's workloads and space.
  std::vector<u32> positions;  // For each of the report's workloads, the suite's entry that it came from.
};

struct Report {
  bool replayed = false;
  Device device;
  Environment environment;
  std::vector<WorkloadResult> workloads;
  std::optional<Shard> shard;
};

}  // namespace redtune::tuner
