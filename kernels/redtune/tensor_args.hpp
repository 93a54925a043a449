// The arguments of the tensor kernel, beyond those in Args.
#pragma once

#include "redtune/args.hpp"
#include "redtune/tensor.hpp"

namespace redtune {

// A dimension as one digit of a mixed-radix number.
struct Digit {
  u64 extent;
  u64 reciprocal;  // (2^64 - 1) / extent
  i64 stride_bytes;
  u64 place_step;
};

// A *batch* is the loads that one thread has in flight. They are evenly spaced along one reduced dimension,
// whose digit therefore counts batches and has fewer values than its extent.
struct TensorArgs : Args {
  Digit digits[max_dimensions + 1];  // Those of an output's number, then those of a batch's.
  u32 kept_digits;
  u32 digit_count;
  u64 first_output;  // This launch's outputs; one thread's neighbours count as one.
  u64 end_output;
  u32 lanes;    // Neighbouring threads that share an output.
  u64 batches;  // Of one output.
  u32 batch_digit;
  u32 batch_loads;
  u64 full_batches;  // From this value of `batch_digit` on, a batch has one load fewer.
  i64 load_stride_bytes;
  u64 load_index_step;
};

REDTUNE_INLINE constexpr bool reads_tensors(Load load) {
  return load == Load::tensor_scalars || load == Load::tensor_runs || load == Load::tensor_columns;
}

// Neighbouring outputs that one thread owns.
REDTUNE_INLINE constexpr u32 thread_outputs(Load load, u32 element_bytes, u32 state_bytes) {
  return load == Load::tensor_columns ? thread_columns(Load::column_vector, element_bytes, state_bytes) : 1;
}

}  // namespace redtune
