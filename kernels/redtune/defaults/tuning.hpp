// The measured numbers behind the default configs. The files beside this one hold the rules that read them.
//
// A field that ends in `thread_bytes` is a size of the whole input, given as bytes for each of the threads
// that keep the GPU busy, so that it scales with the number of multiprocessors (SMs).
#pragma once

#include "redtune/base.hpp"

namespace redtune::detail {

// Whole arrays, and rows that are split among blocks.
struct SpanTuning {
  // States up to these sizes are small or medium. Beyond the last, registers allow no block above the
  // default.
  u32 small_state_bytes = 8;
  u32 medium_state_bytes = 16;
  u32 large_state_bytes = 32;

  // The grid: blocks for a small state, and threads for any other, whose slots cost more to gather.
  u32 small_state_blocks_per_sm = 24;
  u32 threads_per_sm = 3072;

  // A block grows in these steps, up to these sizes, if it can then read a whole span in one pass.
  u32 single_pass_step_threads = 128;
  u32 small_state_single_pass_threads = 1024;
  u32 single_pass_threads = 512;

  // From these sizes on, an input gets large blocks, which leave fewer slots to gather.
  u32 large_input_thread_bytes = 64;
  u32 large_state_input_thread_bytes = 32;
  u32 large_block_threads = 512;
};

// Whole arrays with padding between their rows.
struct PitchedTuning {
  u32 lane_bytes = 48;  // The least that a thread reads of a row.
  u32 blocks_per_sm = 8;
};

// Rows. Segments that get a thread group each are read like rows, and use the first two parts too.
struct RowTuning {
  u32 block_threads = 128;

  // A thread reads between these amounts of a row: the first in a small input, the second in a large one.
  u32 min_lane_bytes = 12;
  u32 max_lane_bytes = 48;
  // A row gets more than a warp only to reach this many times the busy threads,
  u32 oversubscription = 2;
  // or if it has this many bytes for each thread, up to this many threads.
  u32 long_row_lane_bytes = 128;
  u32 long_row_lanes = 128;

  // Rows are split among blocks if they are huge and not many, or long and few.
  u32 huge_row_bytes = 524288;
  u32 huge_rows_per_sm = 16;
  u32 huge_row_blocks = 6;  // The least for each row.
  u32 long_row_bytes = 32768;
  u32 long_rows_per_two_sms = 5;

  // Tiny and short rows are staged in shared memory, if the input is large enough and not mostly padding.
  u32 tiny_row_bytes = 32;
  u32 tiny_staged_thread_bytes = 8;
  u32 short_row_bytes = 768;
  u32 short_staged_thread_bytes = 128;
  u32 max_staged_pitch_ratio = 2;
  u32 max_staged_tile_bytes = 8192;
  u32 max_staged_lanes = 8;
  // A thread needs this much of a staged row to outweigh the shuffles that follow.
  u32 staged_lane_bytes = 64;
  // Below this pitch, rows of whole sectors share banks, and a thread takes one sector.
  u32 conflicting_pitch_bytes = 256;
};

// Columns.
struct ColumnTuning {
  // A thread takes whole columns of a matrix that has few rows and is wide enough for their number. Over more
  // rows than the last limit, aligned vectors repay the tree that they need.
  u32 alone_block_threads = 64;
  u32 tiny_height_rows = 4;
  u32 tiny_height_row_bytes = 1024;
  u32 short_height_rows = 16;
  u32 short_height_row_bytes_per_thread = 1;
  u32 max_alone_rows = 256;
  u32 alone_row_bytes_per_thread = 8;

  // A small matrix takes narrow loads, and a large one prefers wide tiles.
  u32 small_input_thread_bytes = 32;
  u32 large_input_thread_bytes = 1024;

  // A matrix is narrow or wide by the threads that one row occupies.
  u32 narrow_row_threads = 12;
  u32 wide_row_threads_per_sm = 64;

  // Between the two: the choices for block.x, and the blocks among which the tiles must divide. One block in
  // `blocks_per_idle_block` may be left over.
  u32 wide_tile_lanes = 32;
  u32 medium_tile_lanes = 16;
  u32 narrow_tile_lanes = 8;
  u32 tile_blocks_per_sm = 2;
  u32 blocks_per_idle_block = 4;

  // Blocks that run for long drift apart, and no longer read the border between their tiles at the same time.
  // So each takes about this much. With less than the minimum for each SM, the grid is one wave.
  u32 block_bytes = 1 << 20;
  u32 min_blocks_per_sm = 5;
  u32 max_blocks_per_sm = 24;
  u32 step_blocks_per_sm = 6;  // Whole waves, whether two or three blocks are resident.

  // In a wide matrix: the rows that a thread should get, the fewest if the GPU would otherwise idle, and the
  // most threads down the matrix. Staggered rows need wider tiles, as both neighbours read a tile's border.
  u32 thread_rows = 32;
  u32 min_thread_rows = 4;
  u32 max_depth_threads = 8;
  u32 max_staggered_depth_threads = 4;
};

// Segments.
struct SegmentTuning {
  // With a promised longest segment, a large input gets a thread group for each segment only if they are long
  // and even. Staging reads short ones better, and groups that wait for a long neighbour leave memory idle.
  u32 large_input_thread_bytes = 64;
  u32 min_mean_bytes = 256;
  u32 max_longest_to_mean_ratio = 4;
  // The search for equal shares costs about this many memory round trips, and a long launch hides one more
  // for each such amount of input.
  u32 search_round_trips = 4;
  u32 hidden_round_trip_thread_bytes = 256;

  // Without a promise, an input is tiny if one thread group would soon read all of it. A thread of the group
  // gets between these amounts, and a narrow group counts as having `tiny_min_lanes`.
  u32 tiny_min_lane_bytes = 32;
  u32 tiny_max_lane_bytes = 512;
  u32 tiny_min_lanes = 16;

  // Otherwise blocks take equal shares, which they stage whole if they can.
  u32 block_threads = 128;
  u32 resident_blocks_per_sm = 6;
  u32 min_stage_bytes = 4096;
  u32 max_stage_bytes = 24576;
  u32 stage_step_bytes = 2048;

  // A long share does best in small chunks, except at the mean lengths for which a small chunk would give
  // each warp only a few segments.
  u32 long_share_bytes = 28672;
  u32 long_share_stage_bytes = 16384;
  u32 min_medium_segment_bytes = 512;
  u32 max_medium_segment_bytes = 8192;

  // Huge shares take unequal times, which a second wave evens out.
  u32 huge_share_bytes = 524288;
  u32 huge_share_blocks_per_sm = 16;
};

// Tensors.
struct TensorTuning {
  u32 run_bytes = 256;  // What a block reads contiguously, where the tensor allows.

  // An output gets as few threads as fill the GPU with this many, but none gets more than this many batches,
  // so that the last wave is short.
  u32 threads_per_sm = 2048;
  u32 max_thread_batches = 8;

  // With fewer tiles than this, several blocks share each. One of them gathers the tile, about this many
  // slots a thread, which sets the grid within these bounds.
  u32 enough_tiles_per_sm = 6;
  u32 thread_slots = 8;
  u32 min_blocks_per_sm = 3;
  u32 max_blocks_per_sm = 12;
  // With a larger state, a block's final combine costs too much to be paid in more than one wave.
  u32 multiwave_state_bytes = 16;
};

struct Tuning {
  u32 busy_threads_per_sm = 1024;  // Enough to saturate memory.
  SpanTuning span;
  PitchedTuning pitched;
  RowTuning rows;
  ColumnTuning columns;
  SegmentTuning segments;
  TensorTuning tensor;
};

// The values above were measured on Hopper (sm_90).
inline constexpr Tuning hopper_tuning{};

// No other architecture has been measured, so all take Hopper's table.
constexpr const Tuning& tuning_for(u32 /*architecture*/) { return hopper_tuning; }

}  // namespace redtune::detail
