// What the host and the kernels of serial.cuh tell each other.
#pragma once

#include "redtune/base.hpp"

namespace redtune::own {

struct Facts {
  unsigned char op[1024];  // The operator itself, as kernels take it.
  u32 state_bytes;
  u32 result_bytes;
  bool order_free;
  bool named;
  int field;         // The Type of the numbers in a result.
  double tolerance;  // Negative if the operator gives none.
};

// Element i of an output lies i / run * pitch + i % run past the output's start.
struct Walk {
  const void* input;
  const void* offsets;
  void* states;
  void* results;
  u32 offset_bytes;
  u64 outputs;
  u64 output_step;
  u64 length;
  u64 run;
  u64 pitch;
  u64 parts;
};

inline constexpr u32 law_count = 5;

}  // namespace redtune::own
