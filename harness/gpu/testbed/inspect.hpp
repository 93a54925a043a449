// Checks what a launch left behind, on the device, and poisons it again for the next one.
#pragma once

#include <cuda_runtime_api.h>

#include "harness/data/result_format.hpp"

namespace redtune::harness {

inline constexpr u32 guard_bytes = 4096;
inline constexpr char guard_value = 0x5a;

enum class Flaw : u32 {
  none,
  wrong_value,
  never_written,
  unrepeatable,
  before_output,
  after_output,
  after_partials,
  scratch_not_zero,
};

// What one inspection found, in pinned memory. The host zeroes it first.
struct Findings {
  u32 launch_ended;
  Flaw flaw;  // One of those found.
  u64 place;  // The output's number, or bytes into the zone.
  u64 actual[2];
};

struct Inspection {
  enum class Mode {
    poison_only,
    check,
    remember,  // Also keeps the results' bits in `previous`.
    repeat,    // Also wants the same bits as `previous`.
  };
  Mode mode;
  ResultFormat format;
  u64 outputs;
  char* output;  // Has guard_bytes before and after it. Poisoned with the complement of what is expected.
  const char* expected;
  const double* tolerances;  // One for each value. Null where results must be equal.
  char* previous;
  u32* partials;  // Poisoned with NaNs, like the guard_bytes after `partials_words`.
  u64 partials_words;
  u32* zeroed;  // Must be zero, like the guard_bytes after `zeroed_words`.
  u64 zeroed_words;
  Findings* findings;
  u32* claim;  // Lets one thread write the findings: the first to put `number` there.
  u32 number;
};

void launch_inspection(const Inspection& inspection, cudaStream_t stream);

}  // namespace redtune::harness
