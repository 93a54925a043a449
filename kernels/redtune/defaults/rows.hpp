// The default config for rows: long ones are split among blocks, short ones are staged in shared memory, and
// the rest get a thread group each.
#pragma once

#include <algorithm>

#include "redtune/defaults/spans.hpp"

namespace redtune::detail {

// The threads for each row. A thread takes one load of a small input, and a batch of a large one. More than a
// warp a row costs a barrier, and pays only if the rows are few or long.
inline u32 row_lanes(u64 rows, u64 row_bytes, const DeviceLimits& device) {
  const RowTuning& tuning = tuning_for(device.architecture).rows;
  const u64 thread_bytes = rows * row_bytes / busy_threads(device);
  const u64 for_few = tuning.oversubscription * busy_threads(device) / greater<u64>(rows, 1);
  const u64 for_long = lesser<u64>(row_bytes / tuning.long_row_lane_bytes, tuning.long_row_lanes);
  const u32 most = greater(power_of_two_within(greater(for_few, for_long), default_threads), warp_threads);
  const u64 lane_bytes = std::clamp<u64>(thread_bytes, tuning.min_lane_bytes, tuning.max_lane_bytes);
  return power_of_two_within(row_bytes / lane_bytes, most);
}

// A group of `lanes` threads for each row or segment.
inline Config thread_group_config(Variant variant, u32 lanes, const DeviceLimits& device) {
  return {variant, lanes_block(lanes, tuning_for(device.architecture).rows.block_threads), Grid::cover()};
}

inline Config staged_rows_config(const Problem& problem, u64 thread_bytes, const DeviceLimits& device) {
  constexpr u32 sector_bytes = 32;
  const RowTuning& tuning = tuning_for(device.architecture).rows;
  const u64 pitch_bytes = problem.pitch * problem.traits.element_bytes;
  const bool conflicts = pitch_bytes % sector_bytes == 0 && pitch_bytes < tuning.conflicting_pitch_bytes;
  const u64 lane_bytes = conflicts ? sector_bytes : tuning.staged_lane_bytes;
  const u32 lanes = power_of_two_within(pitch_bytes / lane_bytes, tuning.max_staged_lanes);
  Config config = thread_group_config(Variant::rows_staged, lanes, device);
  const u64 tile_bytes = lesser<u64>(thread_bytes * tuning.block_threads, tuning.max_staged_tile_bytes);
  const u64 needed_bytes = needed_shared_bytes(info(config.variant), config.block, problem);
  config.shared_bytes = static_cast<u32>(greater(needed_bytes, tile_bytes + stage_slack_bytes));
  return config;
}

inline Config default_rows(const Problem& problem, const DeviceLimits& device) {
  const RowTuning& tuning = tuning_for(device.architecture).rows;
  const u64 multiprocessors = device.multiprocessors;
  const u64 row_bytes = problem.columns * problem.traits.element_bytes;
  if (row_bytes >= tuning.huge_row_bytes && problem.rows < tuning.huge_rows_per_sm * multiprocessors) {
    // With one block for each such row, the last wave would leave much of the GPU idle.
    Config config = default_span(problem, device);
    const auto blocks_per_sm = static_cast<u32>(tuning.huge_row_blocks * problem.rows / multiprocessors);
    config.grid.count = greater(config.grid.count, blocks_per_sm);
    return config;
  }
  if (row_bytes >= tuning.long_row_bytes && 2 * problem.rows < tuning.long_rows_per_two_sms * multiprocessors)
    return default_span(problem, device);

  const u64 thread_bytes = problem.rows * row_bytes / busy_threads(device);
  const bool worth_staging =
      row_bytes < tuning.tiny_row_bytes
          ? thread_bytes >= tuning.tiny_staged_thread_bytes
          : row_bytes <= tuning.short_row_bytes && thread_bytes >= tuning.short_staged_thread_bytes;
  if (worth_staging &&
      problem.pitch * problem.traits.element_bytes <= tuning.max_staged_pitch_ratio * row_bytes)
    return staged_rows_config(problem, thread_bytes, device);
  return thread_group_config(Variant::rows_lanes, row_lanes(problem.rows, row_bytes, device), device);
}

}  // namespace redtune::detail
