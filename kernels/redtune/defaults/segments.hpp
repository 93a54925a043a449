// The default config for segments: a thread group for each where none can be long, and else an equal share of
// the work for each block.
#pragma once

#include <algorithm>

#include "redtune/defaults/rows.hpp"

namespace redtune::detail {

// The threads for each segment, if the caller's promise makes a thread group for each the faster way; else 0.
// That spares the search for equal shares, but the launch lasts until the longest segment is done.
inline u32 promised_lanes(const Problem& problem, const DeviceLimits& device) {
  if (problem.promised_longest == 0) return 0;
  const SegmentTuning& tuning = tuning_for(device.architecture).segments;
  const u64 segments = greater<u64>(problem.rows, 1);
  const u64 longest_bytes = lesser(problem.promised_longest, problem.columns) * problem.traits.element_bytes;
  const u64 mean_bytes = lesser(problem.columns * problem.traits.element_bytes / segments, longest_bytes);
  const u64 thread_bytes = read_bytes(problem) / busy_threads(device);
  const bool long_and_even =
      mean_bytes >= tuning.min_mean_bytes && longest_bytes <= tuning.max_longest_to_mean_ratio * mean_bytes;
  if (thread_bytes >= tuning.large_input_thread_bytes && !long_and_even) return 0;

  // While all the groups are resident at once, they may as well be wide enough for the longest segment.
  const u64 batch_bytes = u64{vector_bytes} * info(Variant::segments_lanes).unroll;
  const u64 spare_lanes = lesser(2 * longest_bytes / batch_bytes, busy_threads(device) / segments);
  const u32 lanes =
      greater(row_lanes(segments, mean_bytes, device), power_of_two_within(spare_lanes, default_threads));
  const u64 round_trips = tuning.search_round_trips + thread_bytes / tuning.hidden_round_trip_thread_bytes;
  return longest_bytes <= round_trips * lanes * batch_bytes ? lanes : 0;
}

// The threads for each segment, if the input is so small that even one segment with all of it is soon done;
// else 0.
inline u32 tiny_input_lanes(const Problem& problem, const DeviceLimits& device) {
  const Tuning& table = tuning_for(device.architecture);
  const SegmentTuning& tuning = table.segments;
  const u64 bytes = problem.columns * problem.traits.element_bytes;
  const u64 most = table.rows.oversubscription * busy_threads(device) / greater<u64>(problem.rows, 1);
  const u32 lanes = power_of_two_within(lesser(bytes / tuning.tiny_min_lane_bytes, most), default_threads);
  return bytes <= u64{tuning.tiny_max_lane_bytes} * greater(lanes, tuning.tiny_min_lanes) ? lanes : 0;
}

inline Config equal_shares_config(const Problem& problem, const DeviceLimits& device) {
  const SegmentTuning& tuning = tuning_for(device.architecture).segments;
  const u64 blocks = u64{tuning.resident_blocks_per_sm} * device.multiprocessors;
  const u64 share_bytes = (read_bytes(problem) + written_bytes(problem)) / blocks;
  const u64 mean_bytes = problem.columns * problem.traits.element_bytes / greater<u64>(problem.rows, 1);
  const bool medium =
      mean_bytes >= tuning.min_medium_segment_bytes && mean_bytes <= tuning.max_medium_segment_bytes;
  auto stage_bytes = static_cast<u32>(std::clamp<u64>(round_up(share_bytes, tuning.stage_step_bytes),
                                                      tuning.min_stage_bytes, tuning.max_stage_bytes));
  if (share_bytes > tuning.long_share_bytes && !medium) stage_bytes = tuning.long_share_stage_bytes;
  const Grid grid = share_bytes > tuning.huge_share_bytes
                        ? Grid::per_multiprocessor(tuning.huge_share_blocks_per_sm)
                        : Grid::resident();
  return {Variant::segments_vectors, {tuning.block_threads, 1, 1}, grid, stage_bytes};
}

inline Config default_segments(const Problem& problem, const DeviceLimits& device) {
  u32 lanes = promised_lanes(problem, device);
  if (lanes == 0) lanes = tiny_input_lanes(problem, device);
  if (lanes == 0) return equal_shares_config(problem, device);
  return thread_group_config(Variant::segments_lanes, lanes, device);
}

}  // namespace redtune::detail
