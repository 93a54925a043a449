// The config that the library takes without tuning, from the shape and the device's limits.
#pragma once

#include <algorithm>

#include "redtune/plan.hpp"
#include "redtune/tensor_defaults.hpp"

namespace redtune {

// Whether default_config can return this variant, and so whether every call must instantiate it.
constexpr bool is_default(Variant variant, Layout layout) {
  switch (variant) {
    case Variant::tagged: return layout == Layout::whole || layout == Layout::rows;
    case Variant::pitched:
    case Variant::rows_lanes:
    case Variant::rows_staged:
    case Variant::columns_vector_x8:
    case Variant::columns_unaligned:
    case Variant::columns_alone_x8:
    case Variant::tensor_scalars_x16:
    case Variant::tensor_runs_x8:
    case Variant::tensor_columns_x8:
    case Variant::segments_lanes:
    case Variant::segments_vectors: return serves(info(variant), layout);
    default: return false;
  }
}

// Whether a fixed team of threads takes each segment, so that one long segment holds up the whole launch.
constexpr bool needs_even_lengths(Variant variant) {
  return info(variant).load == Load::segment_lanes || info(variant).load == Load::segment_scalars;
}

namespace detail {

// No kernel takes more than 255 registers a thread, so a block of this size always fits.
inline constexpr u32 default_threads = 256;

// The largest power of two that is at most `value`, within [1, limit].
constexpr u32 power_of_two_within(u64 value, u32 limit) {
  u32 power = 1;
  while (power < limit && u64{power} * 2 <= value) power *= 2;
  return power;
}

constexpr Dim3 lanes_block(u32 lanes, u32 threads = default_threads) {
  return {lanes, greater(threads / lanes, 1U), 1};
}

// Enough to keep memory busy.
constexpr u64 busy_threads(const DeviceLimits& device) { return u64{1024} * device.multiprocessors; }

inline Config span_config(const Problem& problem, u32 threads) {
  const u32 blocks = problem.traits.state_bytes > 8 ? 12 * default_threads / threads : 24;
  return {Variant::tagged, {threads, 1, 1}, Grid::per_multiprocessor(blocks), 0, 1};
}

// A larger block pays if it takes a whole span in one trip, or if there would be many slots to gather.
inline Config default_span(const Problem& problem, const DeviceLimits& device) {
  const u32 state_bytes = problem.traits.state_bytes;
  if (state_bytes > 32) return span_config(problem, default_threads);
  const u64 span_bytes = read_bytes(problem) / greater<u64>(output_count(problem), 1);
  const u64 one_trip = round_up(divide_up(span_bytes, u64{vector_bytes} * info(Variant::tagged).unroll), 128);
  if (one_trip <= (state_bytes > 8 ? 512 : 1024)) {
    return span_config(problem, greater(static_cast<u32>(one_trip), default_threads));
  }
  const u64 many_bytes = (state_bytes > 16 ? 32 : 64) * busy_threads(device);
  return span_config(problem, read_bytes(problem) < many_bytes ? default_threads : 512);
}

inline Config default_whole(const Problem& problem, const DeviceLimits& device) {
  if (problem.rows <= 1 || problem.pitch == problem.columns) return default_span(problem, device);
  const u32 lanes = power_of_two_within(problem.columns * problem.traits.element_bytes / 48, default_threads);
  return {Variant::pitched, lanes_block(lanes), Grid::per_multiprocessor(8), 0, 1};
}

// The threads for each row. A lane takes one load of a small input, and a batch of a large one. More than a
// warp a row costs a barrier, and pays only if the rows are few or long.
inline u32 row_lanes(u64 rows, u64 row_bytes, const DeviceLimits& device) {
  const u64 thread_bytes = rows * row_bytes / busy_threads(device);
  const u64 wanted =
      greater(2 * busy_threads(device) / greater<u64>(rows, 1), lesser<u64>(row_bytes / 128, 128));
  const u32 most = greater(power_of_two_within(wanted, default_threads), warp_threads);
  return power_of_two_within(row_bytes / std::clamp<u64>(thread_bytes, 12, 48), most);
}

inline Config default_rows(const Problem& problem, const DeviceLimits& device) {
  const u64 row_bytes = problem.columns * problem.traits.element_bytes;
  const u64 pitch_bytes = problem.pitch * problem.traits.element_bytes;
  if (row_bytes >= 524288 && problem.rows < u64{16} * device.multiprocessors) {
    // With a block for each long row, the last wave would leave much of the GPU idle.
    Config config = default_span(problem, device);
    config.grid.count =
        greater(config.grid.count, static_cast<u32>(6 * problem.rows / device.multiprocessors));
    return config;
  }
  if (row_bytes >= 32768 && 2 * problem.rows < u64{5} * device.multiprocessors)
    return default_span(problem, device);
  const u64 thread_bytes = problem.rows * row_bytes / busy_threads(device);
  const bool is_short = row_bytes < 32 ? thread_bytes >= 8 : row_bytes <= 768 && thread_bytes >= 128;
  if (is_short && pitch_bytes <= 2 * row_bytes) {
    // A lane wants 64 bytes to outweigh its row's tree, but short rows of whole sectors share banks.
    const u64 lane_bytes = pitch_bytes % 32 == 0 && pitch_bytes < 256 ? 32 : 64;
    const u32 lanes = power_of_two_within(pitch_bytes / lane_bytes, 8);
    Config config{Variant::rows_staged, lanes_block(lanes, 128), Grid::cover(), 0, 1};
    const u64 tile_bytes = lesser<u64>(thread_bytes * 128, 8192) + stage_slack_bytes;
    config.shared_bytes = static_cast<u32>(
        greater(needed_shared_bytes(info(config.variant), config.block, problem), tile_bytes));
    return config;
  }
  const u32 lanes = row_lanes(problem.rows, row_bytes, device);
  return {Variant::rows_lanes, lanes_block(lanes, 128), Grid::cover(), 0, 1};
}

// Of 8, 16 and 32 lanes a row, those whose tiles share out best among two blocks a multiprocessor. A large
// matrix repays the wider tile's longer ending.
inline u32 column_lanes(u64 row_threads, u64 bytes, const DeviceLimits& device) {
  const u64 blocks = u64{2} * device.multiprocessors;
  const bool large = bytes >= 1024 * busy_threads(device);
  for (const u32 lanes : {large ? 32U : 16U, large ? 16U : 32U, 8U}) {
    const u64 tiles = divide_up(row_threads, lanes);
    if (tiles <= blocks && blocks % tiles <= blocks / 4)
      return power_of_two_within(2 * row_threads - 1, lanes);
  }
  return 32;
}

// For a matrix whose tiles of columns are enough to fill the GPU. Threads down it want many rows each, unless
// the GPU would then stand idle. Staggered rows want wide tiles, since both neighbours read a tile's border.
inline u32 wide_column_lanes(const ColumnReads& reads, u64 rows, const DeviceLimits& device) {
  const u64 wanted = greater(rows / 32, lesser(rows / 4, busy_threads(device) / reads.row_threads()));
  const u32 depth = power_of_two_within(wanted, reads.staggered() ? 4 : 8);
  return default_threads / greater(depth, static_cast<u32>(reads.period()));
}

// Blocks that run for long drift apart, and no longer read the border between their tiles at the same time.
// So they take about 1 MiB each. Six blocks a multiprocessor are whole waves, whether two or three fit.
inline Grid tiled_column_grid(u64 bytes, const DeviceLimits& device) {
  const auto blocks = static_cast<u32>(lesser<u64>((bytes >> 20) / device.multiprocessors, 24));
  return blocks < 5 ? Grid::resident() : Grid::per_multiprocessor((blocks + 3) / 6 * 6);
}

inline Config default_columns(const Problem& problem, const DeviceLimits& device) {
  const u64 row_bytes = problem.columns * problem.traits.element_bytes;
  const Config alone{Variant::columns_alone_x8, {64, 1, 1}, Grid::cover(), 0, 1};
  const u64 enough_bytes = problem.rows <= 4 ? 1024 : busy_threads(device) * (problem.rows <= 16 ? 1 : 8);
  // Over many rows, aligned vectors are worth the tree that they need.
  if (row_bytes >= enough_bytes && problem.rows <= 256) return alone;
  // A small matrix is done soonest by threads with the fewest columns each.
  const u64 bytes = problem.rows * row_bytes;
  const bool small = bytes < 32 * busy_threads(device);
  const VariantInfo& variant = info(small ? Variant::columns_unaligned : Variant::columns_vector_x8);
  const ColumnReads reads(variant, problem);
  const u64 row_threads = reads.row_threads();
  const bool folds = problem.pitch == problem.columns && row_threads < 12;
  const bool wide = row_threads > u64{64} * device.multiprocessors;
  u32 lanes = folds ? default_threads : column_lanes(greater<u64>(row_threads, 1), bytes, device);
  if (wide) lanes = wide_column_lanes(reads, problem.rows, device);
  Config config{variant.id, lanes_block(lanes), wide ? Grid::cover() : Grid::resident(), 0, 1};
  if (!wide && row_threads > lanes) config.grid = tiled_column_grid(bytes, device);
  const auto needed = [&] { return needed_shared_bytes(variant, config.block, problem); };
  while (needed() > device.max_block_shared_bytes && config.block.x > 1) config.block.x /= 2;
  config.shared_bytes = static_cast<u32>(needed());
  const bool fits = config.shared_bytes <= device.max_block_shared_bytes &&
                    config.block.y % reads.period(reads.fold(config.block.x)) == 0;
  return fits ? config : alone;
}

// The threads for each segment, if the caller's promise makes a fixed team the faster way; else 0. Teams
// spare the search for equal shares, but the launch lasts until the longest segment is done.
inline u32 promised_lanes(const Problem& problem, const DeviceLimits& device) {
  if (problem.promised_longest == 0) return 0;
  const u64 segments = greater<u64>(problem.rows, 1);
  const u64 longest_bytes = lesser(problem.promised_longest, problem.columns) * problem.traits.element_bytes;
  const u64 mean_bytes = lesser(problem.columns * problem.traits.element_bytes / segments, longest_bytes);
  const u64 thread_bytes = read_bytes(problem) / busy_threads(device);
  // The search is a small part of a large input's time. Staging then reads short segments better, and teams
  // that wait for a long neighbour leave memory idle.
  const bool large = thread_bytes >= 64;
  if (large && (mean_bytes < 256 || longest_bytes > 4 * mean_bytes)) return 0;
  // While all the teams are resident at once, they may as well be wide enough for the longest.
  const u64 trip_bytes = u64{vector_bytes} * info(Variant::segments_lanes).unroll;
  const u64 spare_lanes = lesser(2 * longest_bytes / trip_bytes, busy_threads(device) / segments);
  const u32 lanes =
      greater(row_lanes(segments, mean_bytes, device), power_of_two_within(spare_lanes, default_threads));
  // The search costs about as much as a few trips to memory, and a long launch hides more of them.
  const u64 most_trips = 4 + thread_bytes / 256;
  return longest_bytes <= most_trips * lanes * trip_bytes ? lanes : 0;
}

inline Config default_segments(const Problem& problem, const DeviceLimits& device) {
  if (const u32 lanes = promised_lanes(problem, device); lanes != 0)
    return {Variant::segments_lanes, lanes_block(lanes, 128), Grid::cover(), 0, 1};
  const u64 bytes = problem.columns * problem.traits.element_bytes;
  const u64 segments = greater<u64>(problem.rows, 1);
  // So little data cannot be uneven enough to be worth a search: even one segment with all of it is soon
  // done.
  const u32 lanes =
      power_of_two_within(lesser(bytes / 32, 2 * busy_threads(device) / segments), default_threads);
  if (bytes <= u64{512} * greater(lanes, 16U)) {
    return {Variant::segments_lanes, lanes_block(lanes, 128), Grid::cover(), 0, 1};
  }
  // A share is staged whole if it can be. Else small chunks do best, unless they would give each warp only a
  // few segments at a time.
  const u64 share_bytes = (read_bytes(problem) + written_bytes(problem)) / (u64{6} * device.multiprocessors);
  u32 stage_bytes = static_cast<u32>(std::clamp<u64>(round_up(share_bytes, 2048), 4096, 24576));
  const u64 mean_bytes = bytes / segments;
  if (share_bytes > 28672 && (mean_bytes < 512 || mean_bytes > 8192)) stage_bytes = 16384;
  // A second wave evens out long shares that take unequal times.
  const Grid grid = share_bytes > 524288 ? Grid::per_multiprocessor(16) : Grid::resident();
  return {Variant::segments_vectors, {128, 1, 1}, grid, stage_bytes, 1};
}

}  // namespace detail

// A default config is chosen before its kernel is known. This shrinks a block for which the kernel has too
// many registers.
constexpr Config fitted_to(const KernelLimits& kernel, Config config) {
  if (volume(config.block) > kernel.max_block_threads)
    config.block.x = lesser(config.block.x, detail::default_threads);
  return config;
}

inline Config default_config(const Problem& problem, const DeviceLimits& device) {
  switch (problem.layout) {
    case Layout::whole: return detail::default_whole(problem, device);
    case Layout::rows: return detail::default_rows(problem, device);
    case Layout::columns: return detail::default_columns(problem, device);
    case Layout::tensor: return detail::default_tensor(problem, device);
    default: return detail::default_segments(problem, device);
  }
}

}  // namespace redtune
