// The configs to try on one workload, and what is known of each so far.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "redtune/plan/types.hpp"
#include "tuner/input/axes.hpp"
#include "tuner/report/report.hpp"

namespace redtune::tuner {

inline constexpr u64 max_space_configs = 1'000'000;

// What holds for every workload that one GPU tunes.
struct Rules {
  Device device;
  bool warm_cache = false;
  bool allow_nondeterministic = false;
};

struct Trial {
  Config config;
  Verdict verdict = Verdict::skipped;  // Until it is measured.
  std::string reason;
  std::string_view exclusion;  // Why its time may not win; empty if it may.
  size_t original = 0;         // The first trial with the same launches: the one that is measured.
  Dim3 launched_grid = {0, 0, 0};
  u32 launches = 0;
  double occupancy = 0;
  double bound_us = 0;
  bool audited = false;
  bool unrecorded = false;          // A replay has no time for it, so it is not asked for again.
  std::optional<bool> any_lengths;  // Segments: whether it keeps up with the default on others, once tried.
  std::vector<double> samples_us;
  std::optional<harness::Candidate> own;  // For a user's kernel, in place of `config`.
};

harness::Candidate candidate_of(const Trial& trial);

// Whether the config should have run, and did not or gave a wrong result.
constexpr bool is_failure(Verdict verdict) { return verdict >= Verdict::compile_failed; }

// Indices into Space::trials.
using Pool = std::vector<size_t>;

struct Space {
  Rules rules;
  harness::Workload workload;
  std::string name;
  harness::Prepared prepared;
  std::vector<Trial> trials;
  std::unordered_map<size_t, size_t> by_launches;
  std::set<std::string> warnings;
  u32 retakes = 0;
};

// Each throws InputError, with the value and the limit. The first needs no GPU, and sees only the given axes.
void check_size(const Axes& axes);
void check_axes(const Axes& given, const harness::Workload& workload, const DeviceLimits& device);
void check_any_legal(const Space& space);

// What has to be compiled for the space and for the library's default config.
std::vector<std::string> variants_needed(const Axes& axes, const harness::Workload& workload,
                                         const DeviceLimits& device);

// Adds the listed configs, and the product of the axes unless only a list is given.
void add_configs(Space& space, const Axes& given);

// Whether the workload's header row would match segments of any lengths in device memory.
bool lengths_are_open(const harness::Workload& workload);

// Whether the config is known to fall behind the default on some segment lengths that its row would match.
bool needs_promise(const Space& space, const Config& config);

// Returns the new trial's index.
size_t add_config(Space& space, const Config& config);

// Within the limits of the kernel as it was compiled.
Plan plan_of(const Config& config, const harness::Workload& workload, const harness::Prepared& prepared,
             const DeviceLimits& device);

// The same for configs that make the same launches on one problem.
size_t launch_signature(const Config& config, const Plan& plan);

bool is_same(const Config& a, const Config& b);

// Has a time, and may win.
inline bool is_contender(const Trial& trial) {
  return trial.verdict == Verdict::ok && trial.exclusion.empty();
}
Pool contenders(const Space& space);

}  // namespace redtune::tuner
