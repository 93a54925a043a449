// Plans for segments.
#pragma once

#include "redtune/plan/common.hpp"

namespace redtune::detail {

// Dynamic shared memory is used in units of one 16-byte copy from each lane of a warp.
inline constexpr u32 segment_granule_bytes = warp_threads * vector_bytes;

inline Launch segments_launch(const Request& request, Share share) {
  const Problem& problem = request.problem;
  Launch launch = main_launch(request, share.stream);
  launch.args.offsets = advance(request.buffers.offsets, share.first * problem.offset_bytes);
  launch.args.offset_bytes = problem.offset_bytes;
  launch.args.output = advance(launch.args.output, share.first * problem.traits.result_bytes);
  launch.args.rows = share.count;
  return launch;
}

// A thread group for each segment, by the rows kernel.
inline Plan plan_segment_lanes(const Request& request) {
  Plan plan = refuse(lanes_refusal(request));
  if (!plan.refusal.empty()) return plan;
  const Problem& problem = request.problem;
  const u32 tile_rows = request.threads / request.config.block.x;
  const u64 step_elements = round_trip_elements(request);
  plan.serial_loads = problem.longest_segment / step_elements;
  for_each_share(request, problem.rows, 1, plan, [&](Share share) {
    Launch launch = segments_launch(request, share);
    launch.args.tile = tile_rows;
    const u64 tiles = divide_up(share.count, tile_rows);
    launch.grid.x = static_cast<u32>(blocks_for(request, tiles));
    add_launch(request, plan, launch,
               tiles * greater<u64>(1, problem.columns / problem.rows / step_elements));
  });
  return plan;
}

// An equal share for each block. With the grid `cover`, nearly every share fits in shared memory at once.
inline Plan plan_segments(const Request& request) {
  Plan plan = refuse(whole_warps_refusal(request));
  if (!plan.refusal.empty()) return plan;
  const Problem& problem = request.problem;
  const u32 stage_bytes = request.config.shared_bytes / segment_granule_bytes * segment_granule_bytes;
  const u64 block_bytes = u64{stage_bytes} * request.config.streams;
  const u64 tiles = divide_up(read_bytes(problem) + written_bytes(problem), block_bytes * 12 / 16);
  // The kernel counts within a share in 32 bits.
  const u64 weight =
      segment_weight(problem.traits.element_bytes, problem.offset_bytes, problem.traits.result_bytes);
  const u64 least_blocks = divide_up(problem.columns + problem.rows * weight, u64{1} << 30);
  for_each_share(request, problem.rows, 1, plan, [&](Share share) {
    Launch launch = segments_launch(request, share);
    launch.grid.x = static_cast<u32>(greater(blocks_for(request, tiles), least_blocks));
    Args& args = launch.args;
    args.tile = stage_bytes;
    args.zeroed = take_zeroed(request, plan, u64{launch.grid.x} * slot_words(problem.traits.state_bytes));
    add_launch(request, plan, launch, problem.columns * problem.traits.element_bytes / block_bytes);
  });
  return plan;
}

}  // namespace redtune::detail
