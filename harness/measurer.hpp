// The one interface through which the tuner sees a GPU. Plain C++.
#pragma once

#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/workload.hpp"
#include "runtime/device.hpp"

namespace redtune::harness {

// What every measurement of a run shares.
struct Settings {
  int device = 0;
  bool warm_cache = false;
  u64 seed = 1;
  // A subject's `tree` indexes this. Files in a folder replace the embedded kernel headers of the same
  // relative path (redtune/...); "" is the embedded tree alone.
  std::vector<std::string> kernel_dirs = {""};
  double launch_timeout_s = 0;  // When one launch counts as hung; 0 scales it with the workload.
};

struct Machine {
  Device device;
  std::string driver;
  std::string toolkit;
  std::vector<std::string> source_hashes;  // One for each of Settings::kernel_dirs.
};

// A config with its variant as text, since a stored report may name a variant that no longer exists.
struct Candidate {
  std::string variant;
  Dim3 block;
  Grid grid;
  u32 shared_bytes = 0;
  u32 streams = 1;
  std::string parameters;  // Of a user's kernel, at compile time: "BLOCK=256 UNROLL=4".
  u32 chunk_bytes = 0;
};

inline bool is_own(const Workload& workload, const Candidate& candidate) {
  return workload.kernel && candidate.variant == variant_name(*workload.kernel);
}

// Something to time: a candidate, or what it is compared with.
struct Subject {
  enum class Kind {
    candidate,
    floor,  // Only moves the workload's bytes.
    empty,  // An empty kernel: the control for the offset between processes.
    peer,   // `candidate.variant` holds one of Prepared::peers.
  };
  Kind kind = Kind::candidate;
  Candidate candidate;
  u32 tree = 0;
  // The library's default, whose block is fitted to its kernel, and for which a recording has a time of its
  // own.
  bool is_default = false;
};

struct CompiledVariant {
  KernelLimits limits;
  std::string error;  // Why it did not compile; empty if it did.
};

struct Prepared {
  Problem problem;
  std::map<std::string, CompiledVariant> variants;  // As compiled from tree 0.
  std::vector<std::string> peers;                   // Those that have this operation: "cub", "thrust".
};

enum class Status { ok, refused, compile_failed, launch_failed, wrong, faulted, hung };

struct Outcome {
  Status status = Status::ok;
  std::string reason;
  std::vector<double> samples_us;  // Empty unless ok.
  std::string disturbance;         // Throttling or another process, if seen while these samples were taken.
  bool unrecorded = false;         // Refused only because a recording has no time for it.
};

struct Batch {
  std::vector<Subject> subjects;
  // Rounds. Each takes one sample of every subject, in shuffled order. Every timed launch has its output
  // poisoned before and checked after, with its guard zones, on data whose answer is exact.
  u32 samples = 1;
  // First put each candidate through the full verification, which also warms it up: poisoned shared
  // memory, repeated launches, planted extremes, and accuracy on constant and wide-ranging data.
  bool audit = false;
};

// A fault or a hang has spoilt the process, which must now exit without another CUDA call.
struct DeviceLost : std::runtime_error {
  DeviceLost(Status status, std::optional<size_t> suspect, const std::string& reason)
      : std::runtime_error(reason), status(status), suspect(suspect) {}
  Status status;                  // faulted or hung
  std::optional<size_t> suspect;  // The subject that was running. A lead, not proof.
};

// Any call may throw InputError or CannotMeasure.
class Measurer {
 public:
  virtual ~Measurer() = default;

  virtual Machine machine() = 0;

  // Makes `workload` the current one: compiles the variants, and sets up the data and its reference.
  virtual Prepared prepare(const Workload& workload, const std::vector<std::string>& variants) = 0;

  // Says that this will be prepared later, so that it may be compiled meanwhile.
  virtual void expect(const Workload& /*workload*/, const std::vector<std::string>& /*variants*/) {}

  // One outcome for each subject.
  virtual std::vector<Outcome> measure(const Batch& batch) = 0;
};

}  // namespace redtune::harness
