// One experiment on a user's kernel: some launches on chosen data, in chosen surroundings.
#pragma once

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

// One launch's input, by what it is meant to find. probe_data.hpp makes a Pattern of it, which depends on the
// operator and on the kernel's types.
struct Data {
  enum class Kind {
    // Any type holds these two, so they show only which elements a kernel takes in.
    mixed,  // Small whole numbers.
    spike,  // One element stands out. For a sum it is a one among zeros, so the result counts its reads.
    // These show what a kernel does to their values.
    other_sign,  // A spike, with the sign for which a start from zero is wrong.
    losing_end,  // For a maximum, the type's lowest finite numbers.
    all_bits,    // Numbers that need the whole significand.
    far_apart,   // Large and small numbers, whose sum needs most of the result's bits.
    huge,        // One number at the top of the range.
    tiny,        // One smallest normal number.
    constant,    // Pattern::Kind has these three.
    uniform,
    wide,
    infinite,       // One infinity.
    only_infinite,  // For a maximum, nothing but -inf.
    nan,            // One NaN.
    file,           // Probe::input_file.
  };
  static constexpr u64 last = ~u64{0};

  Kind kind = Kind::mixed;
  u64 place = last;  // Of the element that stands out, within each output; as Pattern::spike_index.

  bool operator==(const Data&) const = default;
};

// For a minimum or a maximum, the magnitude of the elements round a plain spike.
inline constexpr double plain_background = 10;

struct Probe {
  KernelSpec spec;
  Candidate config;
  Extent extent;
  std::vector<Data> launches;  // One after another, starting from a freshly loaded kernel.
  Poison poison;
  std::string input_file;
};

// What one launch gave. `value` to `spike` are of its first wrong output, or else of its first.
struct Reading {
  std::string flaw;     // Empty if the launch is right.
  bool matches = true;  // False with no flaw for a NaN or an infinity that the spec does not require.
  double value = 0;
  double expected = 0;
  bool exact = true;  // No order of operations could round it.
  bool written = true;
  u64 spike = 0;     // Which of that output's elements stands out.
  double error = 0;  // The largest, in unit roundoffs of the sum of the terms' magnitudes.
  u64 digest = 0;    // Of all the results' bits.
};

struct Observation {
  Status status = Status::ok;  // `wrong` if a guard zone was hit; wrong values show only in the readings.
  std::string reason;
  std::vector<Reading> readings;
  Type output_type = Type::f32;
  bool output_by_value = false;
  bool may_use_atomics = true;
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

// Throws CannotMeasure if it is not one.
Prober& prober_of(Measurer& measurer);

// The first two are alike, so that they differ only by what the first left behind.
std::vector<Data> usual_launches(const KernelSpec& spec);

// Spikes at random places, for the elements that the usual launches hide.
std::vector<Data> scattered_launches(const KernelSpec& spec, u64 seed);

// Each kind of value that the operator and its type have, the simplest first.
std::vector<Data> value_launches(const KernelSpec& spec, u64 seed);

// All three; or, where a case's own host code gives the results, little more than the usual ones.
std::vector<Data> thorough_launches(const KernelSpec& spec, u64 seed);

// The first thing that is wrong with an observation; empty if nothing is.
std::string flaw_of(const Observation& observation);

}  // namespace redtune::harness
