// Plans for rows that need no more than a block each.
#pragma once

#include "redtune/plan/common.hpp"

namespace redtune::detail {

// A staged tile keeps its address modulo 16, so it may start this far into shared memory.
inline constexpr u32 stage_slack_bytes = vector_bytes;

// A tile has a row for each thread group. A staged one has as many times that as fit in shared memory.
inline Plan plan_rows(const Request& request) {
  Plan plan = refuse(lanes_refusal(request));
  if (!plan.refusal.empty()) return plan;
  const Problem& problem = request.problem;
  const u32 lanes = request.config.block.x;
  u64 tile_rows = request.threads / lanes;
  u64 tile_round_trips = problem.columns / round_trip_elements(request);
  if (request.variant.load == Load::row_tile) {
    const u64 row_bytes = greater<u64>(1, problem.pitch * problem.traits.element_bytes);
    tile_rows *= (request.config.shared_bytes - stage_slack_bytes) / row_bytes / tile_rows;
    tile_rows = greater<u64>(tile_rows, 1);
    tile_round_trips = 1;
  }
  for_each_share(request, problem.rows, 1, plan, [&](Share share) {
    Launch launch = rows_launch(request, share);
    const u64 tiles = divide_up(share.count, tile_rows);
    launch.args.tile = static_cast<u32>(tile_rows);
    launch.shared_bytes = static_cast<u32>(round_up(launch.shared_bytes, 4));  // A stage is read by words.
    if (problem.columns == 0) launch.args.pitch = 0;  // Empty rows have no memory, not even padding to stage.
    launch.grid.x = static_cast<u32>(blocks_for(request, tiles));
    add_launch(request, plan, launch, tiles * greater<u64>(tile_round_trips, 1));
  });
  return plan;
}

}  // namespace redtune::detail
