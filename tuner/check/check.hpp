// `redtune check`: runs a user's kernel over awkward inputs and launches, and explains the first failure.
#pragma once

#include <expected>
#include <functional>
#include <set>

#include "harness/user/probe.hpp"
#include "tuner/input/axes.hpp"

namespace redtune::tuner {

enum class Cause {
  guard_zone,
  needs_more_shared,
  fault,
  hang,
  launch_failed,
  stale_state,
  output_not_zeroed,
  never_written,
  race,
  unset_shared,
  padding_read,
  read_past_end,
  wrong_start,
  lost_precision,
  narrow_range,
  unmet_requirement,
  miscounted,
  wrong_value,
  narrow_index,
};

struct Diagnosis {
  Cause cause = Cause::wrong_value;
  std::string seen;
  std::string likely;
  std::string flaw;  // If it is set, a result that shows the cause better than the failure's own.
};

// What compute-sanitizer found, if anything; or why it could not look.
using Sanitized = std::expected<std::optional<Diagnosis>, std::string>;

struct CheckOptions {
  size_t most_configs = 48;  // A larger space is sampled.
  u64 most_elements = u64{1} << 33;
  std::vector<harness::Extent> more_inputs;
  std::string input_file;  // The user's own elements, of this extent.
  harness::Extent file_extent;
  std::vector<harness::Candidate> configs;  // If there are any, exactly these are checked.
  // Is told what the probes will need compiled.
  std::function<void(const std::set<std::string>& definitions)> compile_ahead = [](const auto&) {};
  // Whether a case takes a probe's config and shape. The check itself sets it.
  std::function<bool(const harness::Probe&)> allows = [](const auto&) { return true; };
  std::function<Sanitized(const std::vector<harness::Probe>&)> sanitize;  // May be empty.
};

struct Failure {
  harness::Probe probe;  // The smallest that was found.
  std::string flaw;
  Diagnosis diagnosis;
  // If there are any, the kernel was right on every case that meets them.
  std::vector<std::string> constraints;
  std::vector<std::string> failing_blocks;
  std::vector<std::string> passing_blocks;
};

// How many launches showed something, and in how many it was as the reference has it.
struct Score {
  size_t tried = 0;
  size_t held = 0;
};

// What right kernels differ on. A spec can require each.
struct Behaviour {
  Type output_type = Type::f32;
  double error = 0;      // The largest; see Reading::error.
  u64 error_length = 0;  // Elements of an output, where that was seen.
  Score nan;
  Score infinity;
  Score repeats;
};

struct CheckResult {
  size_t configs = 0;
  size_t cases = 0;
  size_t failed_cases = 0;
  u64 largest_input = 0;  // That was right.
  std::optional<Failure> failure;
  Behaviour behaviour;
  std::vector<std::string> notes;
};

// Throws InputError if the kernel does not compile, does not fit its spec, or has no legal launch.
CheckResult check_kernel(harness::Prober& prober, const harness::KernelSpec& spec, const Axes& axes,
                         const DeviceLimits& device, const CheckOptions& options = {});

std::string render_check(const harness::KernelSpec& spec, const CheckResult& result,
                         const DeviceLimits& device);

}  // namespace redtune::tuner
