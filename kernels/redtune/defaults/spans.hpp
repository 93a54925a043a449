// The default config where many blocks share one output: a whole array, or each of a few long rows.
#pragma once

#include "redtune/defaults/common.hpp"

namespace redtune::detail {

// The config for blocks of `threads`. A batch's default is chosen without a device, and leaves out `tuning`.
inline Config span_config(const Problem& problem, u32 threads,
                          const SpanTuning& tuning = hopper_tuning.span) {
  const u32 blocks = problem.traits.state_bytes <= tuning.small_state_bytes ? tuning.small_state_blocks_per_sm
                                                                            : tuning.threads_per_sm / threads;
  return {Variant::tagged, {threads, 1, 1}, Grid::per_multiprocessor(blocks)};
}

// A larger block pays if it reads a whole span in one pass, or if there would be many slots to gather.
inline u32 span_threads(const Problem& problem, const DeviceLimits& device, const SpanTuning& tuning) {
  const u32 state_bytes = problem.traits.state_bytes;
  if (state_bytes > tuning.large_state_bytes) return default_threads;

  const u64 span_bytes = read_bytes(problem) / greater<u64>(output_count(problem), 1);
  const u64 batch_bytes = u64{vector_bytes} * info(Variant::tagged).unroll;
  const u64 covering = round_up(divide_up(span_bytes, batch_bytes), tuning.single_pass_step_threads);
  const u32 most = state_bytes <= tuning.small_state_bytes ? tuning.small_state_single_pass_threads
                                                           : tuning.single_pass_threads;
  if (covering <= most) return greater(static_cast<u32>(covering), default_threads);

  const u32 thread_bytes = state_bytes <= tuning.medium_state_bytes ? tuning.large_input_thread_bytes
                                                                    : tuning.large_state_input_thread_bytes;
  return read_bytes(problem) < thread_bytes * busy_threads(device) ? default_threads
                                                                   : tuning.large_block_threads;
}

inline Config default_span(const Problem& problem, const DeviceLimits& device) {
  const SpanTuning& tuning = tuning_for(device.architecture).span;
  return span_config(problem, span_threads(problem, device, tuning), tuning);
}

inline Config default_whole(const Problem& problem, const DeviceLimits& device) {
  if (problem.rows <= 1 || problem.pitch == problem.columns) return default_span(problem, device);
  const PitchedTuning& tuning = tuning_for(device.architecture).pitched;
  const u64 row_bytes = problem.columns * problem.traits.element_bytes;
  const u32 lanes = power_of_two_within(row_bytes / tuning.lane_bytes, default_threads);
  return {Variant::pitched, lanes_block(lanes), Grid::per_multiprocessor(tuning.blocks_per_sm)};
}

}  // namespace redtune::detail
