// The default config for columns. The main choice is block.x, the width of a tile.
#pragma once

#include "redtune/defaults/common.hpp"

namespace redtune::detail {

// Whether the matrix is short and wide enough for a thread to take whole columns.
inline bool suits_columns_alone(u64 rows, u64 row_bytes, const DeviceLimits& device) {
  const ColumnTuning& tuning = tuning_for(device.architecture).columns;
  if (rows <= tuning.tiny_height_rows) return row_bytes >= tuning.tiny_height_row_bytes;
  if (rows <= tuning.short_height_rows)
    return row_bytes >= tuning.short_height_row_bytes_per_thread * busy_threads(device);
  return rows <= tuning.max_alone_rows &&
         row_bytes >= tuning.alone_row_bytes_per_thread * busy_threads(device);
}

// The first width whose tiles divide evenly among the resident blocks. A wider tile takes longer to combine
// at the end, which only a large matrix repays.
inline u32 column_lanes(u64 row_threads, u64 bytes, const DeviceLimits& device) {
  const ColumnTuning& tuning = tuning_for(device.architecture).columns;
  const u64 blocks = u64{tuning.tile_blocks_per_sm} * device.multiprocessors;
  const bool large = bytes >= tuning.large_input_thread_bytes * busy_threads(device);
  const u32 wide = tuning.wide_tile_lanes;
  const u32 medium = tuning.medium_tile_lanes;
  for (const u32 lanes : {large ? wide : medium, large ? medium : wide, tuning.narrow_tile_lanes}) {
    const u64 tiles = divide_up(row_threads, lanes);
    if (tiles <= blocks && blocks % tiles <= blocks / tuning.blocks_per_idle_block)
      return power_of_two_within(2 * row_threads - 1, lanes);
  }
  return wide;
}

// The width for a matrix whose tiles alone fill the GPU. It is what the block has left after the threads down
// the matrix, which should get many rows each.
inline u32 wide_column_lanes(const ColumnReads& reads, u64 rows, const DeviceLimits& device) {
  const ColumnTuning& tuning = tuning_for(device.architecture).columns;
  const u64 to_fill_gpu = lesser(rows / tuning.min_thread_rows, busy_threads(device) / reads.row_threads());
  const u32 most = reads.staggered() ? tuning.max_staggered_depth_threads : tuning.max_depth_threads;
  const u32 depth = power_of_two_within(greater(rows / tuning.thread_rows, to_fill_gpu), most);
  return default_threads / greater(depth, static_cast<u32>(reads.period()));
}

// The grid for a matrix of several tiles, each of which several blocks share.
inline Grid tiled_column_grid(u64 bytes, const DeviceLimits& device) {
  const ColumnTuning& tuning = tuning_for(device.architecture).columns;
  const auto blocks = static_cast<u32>(
      lesser<u64>(bytes / tuning.block_bytes / device.multiprocessors, tuning.max_blocks_per_sm));
  if (blocks < tuning.min_blocks_per_sm) return Grid::resident();
  const u32 step = tuning.step_blocks_per_sm;
  return Grid::per_multiprocessor((blocks + step / 2) / step * step);
}

inline Config default_columns(const Problem& problem, const DeviceLimits& device) {
  const ColumnTuning& tuning = tuning_for(device.architecture).columns;
  const u64 row_bytes = problem.columns * problem.traits.element_bytes;
  const Config alone{Variant::columns_alone_x8, {tuning.alone_block_threads, 1, 1}, Grid::cover()};
  if (suits_columns_alone(problem.rows, row_bytes, device)) return alone;

  // A small matrix is done soonest by threads with the fewest columns each.
  const u64 bytes = problem.rows * row_bytes;
  const bool small = bytes < tuning.small_input_thread_bytes * busy_threads(device);
  const VariantInfo& variant = info(small ? Variant::columns_unaligned : Variant::columns_vector_x8);
  const ColumnReads reads(variant, problem);
  const u64 row_threads = reads.row_threads();
  Config config{variant.id, lanes_block(default_threads), Grid::resident()};
  if (row_threads > u64{tuning.wide_row_threads_per_sm} * device.multiprocessors) {
    config.block = lanes_block(wide_column_lanes(reads, problem.rows, device));
    config.grid = Grid::cover();
  } else if (problem.pitch != problem.columns || row_threads >= tuning.narrow_row_threads) {
    config.block = lanes_block(column_lanes(greater<u64>(row_threads, 1), bytes, device));
    if (row_threads > config.block.x) config.grid = tiled_column_grid(bytes, device);
  }

  // A large state may need a narrower block. If the plan would still refuse it, `alone` takes any matrix.
  for (; config.block.x > 0; config.block.x /= 2) {
    const u64 needed_bytes = needed_shared_bytes(variant, config.block, problem);
    if (needed_bytes > device.max_block_shared_bytes) continue;
    config.shared_bytes = static_cast<u32>(needed_bytes);
    return reads.allows_depth(config.block.y, reads.merged_rows(config.block.x)) ? config : alone;
  }
  return alone;
}

}  // namespace redtune::detail
