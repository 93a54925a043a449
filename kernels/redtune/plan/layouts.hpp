// Plans for the kernels that serve one layout each: rows, columns and segments.
#pragma once

#include <numeric>

#include "redtune/plan/common.hpp"

namespace redtune::detail {

// A staged tile starts at its address modulo 16.
inline constexpr u32 stage_slack_bytes = vector_bytes;
// One 16-byte copy from each lane. A warp has two chunks, each a multiple of this.
inline constexpr u32 segment_granule_bytes = warp_threads * vector_bytes;

inline std::string whole_warps_refusal(const Request& request) {
  if (request.threads % warp_threads == 0) return {};
  return "needs whole warps; block " + text(request.config.block) + " has " + text(request.threads) +
         " threads";
}

inline std::string lanes_refusal(const Request& request) {
  const u32 lanes = request.config.block.x;
  if (is_power_of_two(lanes) || lanes % warp_threads == 0) return whole_warps_refusal(request);
  return "needs block.x to divide a warp or be a multiple of one; it is " + text(lanes);
}

// Args::tile is the rows that a block takes at a time.
inline Plan plan_rows(const Request& request) {
  Plan plan = refuse(lanes_refusal(request));
  if (!plan.refusal.empty()) return plan;
  const Problem& problem = request.problem;
  const u32 lanes = request.config.block.x;
  const u32 element_bytes = problem.traits.element_bytes;
  u64 tile_rows = request.threads / lanes;
  u64 tile_trips = problem.columns / (u64{lanes} * request.variant.unroll * pack_elements(element_bytes));
  if (request.variant.load == Load::row_tile) {
    const u64 row_bytes = greater<u64>(1, problem.pitch * element_bytes);
    tile_rows *= (request.config.shared_bytes - stage_slack_bytes) / row_bytes / tile_rows;
    tile_rows = greater<u64>(tile_rows, 1);
    tile_trips = 1;
  }
  for_each_share(request, problem.rows, 1, plan, [&](Share share) {
    Launch launch = rows_launch(request, share);
    const u64 tiles = divide_up(share.count, tile_rows);
    launch.args.tile = static_cast<u32>(tile_rows);
    if (problem.columns == 0) launch.args.pitch = 0;  // Empty rows have no memory, not even padding to stage.
    launch.grid.x = static_cast<u32>(blocks_for(request, tiles));
    add_launch(request, plan, launch, tiles * greater<u64>(tile_trips, 1));
  });
  return plan;
}

// How many rows of a narrow, unpadded matrix a block's `width` columns take as one long row.
inline u64 folded_rows(const Problem& problem, u64 width, u32 alignment_elements) {
  if (problem.pitch != problem.columns) return 1;
  const u64 step = alignment_elements / std::gcd<u64, u64>(problem.columns, alignment_elements);
  return greater<u64>(1, width / problem.columns / step * step);
}

// Args::tile is the fold. grid.x runs over tiles of columns, and grid.y splits the rows.
inline Plan plan_columns(const Request& request) {
  const Problem& problem = request.problem;
  const u32 element_bytes = problem.traits.element_bytes;
  const u32 owned = thread_columns(request.variant.load, element_bytes);
  const u32 alignment = request.variant.load == Load::column_vector ? owned : 1;
  const u64 width = u64{request.config.block.x} * owned;
  Plan plan;
  for_each_share(request, problem.columns, 32, plan, [&](Share share) {
    const u64 fold = share.count == problem.columns ? folded_rows(problem, width, alignment) : 1;
    if (problem.misalignment_bytes % (alignment * element_bytes) != 0 ||
        problem.pitch * fold % alignment != 0) {
      plan.refusal =
          "needs every row to start on a multiple of " + text(u64{alignment} * element_bytes) + " bytes";
    }
    const u64 tiles = divide_up(share.count, width);
    const u64 trips =
        divide_up(problem.rows, fold * (request.threads / request.config.block.x) * request.variant.unroll);
    const bool cover = request.config.grid.rule == Grid::Rule::cover;
    const u64 blocks = blocks_for(request, cover ? tiles : tiles * greater<u64>(trips, 1));
    Launch launch = main_launch(request, share.stream);
    launch.grid.x = static_cast<u32>(lesser(blocks, tiles));
    launch.grid.y = static_cast<u32>(lesser<u64>(blocks / launch.grid.x, request.device.max_grid.y));
    Args& args = launch.args;
    args.input = advance(args.input, share.first * element_bytes);
    args.output = advance(args.output, share.first * problem.traits.result_bytes);
    args.columns = share.count;
    args.length = problem.rows;
    args.tile = static_cast<u32>(fold);
    const u64 slots = tiles * (launch.grid.y - 1) * lesser(width, share.count);
    args.zeroed = take_zeroed(request, plan, slots * slot_words(problem.traits.state_bytes));
    add_launch(request, plan, launch, tiles * trips);
    const u64 polls = slots / tiles / request.threads / column_polls;
    plan.serial_loads = greater(plan.serial_loads, polls);
  });
  return plan.refusal.empty() ? plan : refuse(plan.refusal);
}

inline Launch segments_launch(const Request& request, Share share) {
  const Problem& problem = request.problem;
  Launch launch = main_launch(request, share.stream);
  launch.args.offsets = advance(request.buffers.offsets, share.first * problem.offset_bytes);
  launch.args.offset_bytes = problem.offset_bytes;
  launch.args.output = advance(launch.args.output, share.first * problem.traits.result_bytes);
  launch.args.rows = share.count;
  return launch;
}

// Args::tile is the segments that a block takes at a time.
inline Plan plan_segment_lanes(const Request& request) {
  Plan plan = refuse(lanes_refusal(request));
  if (!plan.refusal.empty()) return plan;
  const Problem& problem = request.problem;
  const u32 lanes = request.config.block.x;
  const u64 trip_elements = u64{lanes} * request.variant.unroll * pack_elements(problem.traits.element_bytes);
  for_each_share(request, problem.rows, 1, plan, [&](Share share) {
    Launch launch = segments_launch(request, share);
    launch.args.tile = request.threads / lanes;
    const u64 tiles = divide_up(share.count, launch.args.tile);
    launch.grid.x = static_cast<u32>(blocks_for(request, tiles));
    add_launch(request, plan, launch,
               tiles * greater<u64>(1, problem.columns / problem.rows / trip_elements));
  });
  return plan;
}

// Args::tile is the bytes of a chunk.
inline Plan plan_segments(const Request& request) {
  Plan plan = refuse(whole_warps_refusal(request));
  if (!plan.refusal.empty()) return plan;
  const Problem& problem = request.problem;
  const u32 warps = request.threads / warp_threads;
  const u32 chunk_bytes =
      request.config.shared_bytes / warps / 2 / segment_granule_bytes * segment_granule_bytes;
  const u64 block_bytes = u64{chunk_bytes} * warps * request.config.streams;
  const u64 tiles = divide_up(read_bytes(problem) + written_bytes(problem), block_bytes);
  // The kernel counts within a warp's share in 32 bits.
  const u64 weight =
      segment_weight(problem.traits.element_bytes, problem.offset_bytes, problem.traits.result_bytes);
  const u64 least_blocks = divide_up(problem.columns + problem.rows * weight, u64{warps} << 30);
  for_each_share(request, problem.rows, 1, plan, [&](Share share) {
    Launch launch = segments_launch(request, share);
    launch.grid.x = static_cast<u32>(greater(blocks_for(request, tiles), least_blocks));
    Args& args = launch.args;
    args.tile = chunk_bytes;
    args.zeroed =
        take_zeroed(request, plan, u64{launch.grid.x} * warps * slot_words(problem.traits.state_bytes));
    add_launch(request, plan, launch, problem.columns * problem.traits.element_bytes / block_bytes / 2);
  });
  return plan;
}

}  // namespace redtune::detail
