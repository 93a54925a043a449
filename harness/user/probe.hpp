// One experiment on a user's kernel: some launches on exact data, in chosen surroundings.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/measurer.hpp"

namespace redtune::harness {

// What lies in memory that the kernel should not rely on: values that spoil the result, or harmless ones.
struct Poison {
  bool shared = true;
  bool padding = true;  // Also round the input and the other buffers.
  bool output = true;   // Also the partials.
};

// Mixed data, or flat data with one element that stands out. For a sum that is a one among zeros, so the
// result says how often the element was counted.
using Spike = std::optional<u64>;

struct Probe {
  KernelSpec spec;
  Candidate config;
  Extent extent;
  std::vector<Spike> launches;  // One after another, starting from a freshly loaded kernel.
  Poison poison;
  bool flipped = false;  // The data has the sign for which zero is not harmless.
};

struct Reading {
  double value = 0;
  double expected = 0;
  bool written = true;

  [[nodiscard]] bool is_right() const { return value == expected; }
};

struct Observation {
  Status status = Status::ok;  // `wrong` if a guard zone was hit; wrong values show only in the readings.
  std::string reason;
  std::vector<Reading> readings;
  bool output_by_value = false;
  bool input_changed = false;
  double launch_s = 0;  // Of the fastest.
};

// A Measurer that is one of these too can serve `redtune check`.
class Prober {
 public:
  virtual ~Prober() = default;

  // May throw InputError, CannotMeasure or DeviceLost.
  virtual Observation probe(const Probe& probe) = 0;
};

// The usual launches. The first two are alike, so that they differ only by what the first left behind.
std::vector<Spike> usual_launches(const KernelSpec& spec, u64 elements);

// The first thing that is wrong with an observation; empty if nothing is.
std::string flaw_of(const Observation& observation);

}  // namespace redtune::harness
