// The config that the library takes without tuning, from the shape and the device's limits.
#pragma once

#include "redtune/plan.hpp"

namespace redtune {

// Whether default_config can return this variant, and so whether every call must instantiate it.
constexpr bool is_default(Variant variant, Layout layout) {
  switch (variant) {
    case Variant::tagged: return layout == Layout::whole || layout == Layout::rows;
    case Variant::pitched:
    case Variant::rows_lanes:
    case Variant::rows_staged:
    case Variant::columns_vector:
    case Variant::columns_unaligned:
    case Variant::segments_lanes:
    case Variant::segments_words:
    case Variant::segments_vectors: return serves(info(variant), layout);
    default: return false;
  }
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

constexpr Dim3 lanes_block(u32 lanes) { return {lanes, default_threads / lanes, 1}; }

inline Config default_span(const Problem& problem) {
  return {Variant::tagged,
          {default_threads, 1, 1},
          Grid::per_multiprocessor(problem.traits.state_bytes > 8 ? 12 : 32),
          0,
          1};
}

inline Config default_whole(const Problem& problem) {
  if (problem.rows <= 1 || problem.pitch == problem.columns) return default_span(problem);
  const u32 lanes = power_of_two_within(problem.columns * problem.traits.element_bytes / 48, default_threads);
  return {Variant::pitched, lanes_block(lanes), Grid::per_multiprocessor(8), 0, 1};
}

inline Config default_rows(const Problem& problem, const DeviceLimits& device) {
  const u64 row_bytes = problem.columns * problem.traits.element_bytes;
  const u64 pitch_bytes = problem.pitch * problem.traits.element_bytes;
  if (problem.rows < u64{4} * device.multiprocessors && row_bytes >= 32768) return default_span(problem);
  const bool aligned = (row_bytes | pitch_bytes | problem.misalignment_bytes) % vector_bytes == 0;
  if (row_bytes > 0 && row_bytes < (aligned ? 32 : 512) && pitch_bytes <= 2 * row_bytes) {
    Config config{Variant::rows_staged, lanes_block(power_of_two_within(pitch_bytes / 48, 32)), Grid::cover(),
                  0, 1};
    config.shared_bytes = static_cast<u32>(greater<u64>(
        needed_shared_bytes(info(config.variant), config.block, problem), 16384 + stage_slack_bytes));
    return config;
  }
  return {Variant::rows_lanes, lanes_block(power_of_two_within(row_bytes / 48, default_threads)),
          Grid::cover(), 0, 1};
}

inline Config default_columns(const Problem& problem, const DeviceLimits& device) {
  Config config;
  for (const Variant variant : {Variant::columns_vector, Variant::columns_unaligned}) {
    const u32 owned = thread_columns(info(variant).load, problem.traits.element_bytes);
    const u64 row_threads = divide_up(problem.columns, owned);
    const u32 depth = power_of_two_within(problem.rows / 16, 16);
    const bool folds = problem.pitch == problem.columns && row_threads < 16;
    const u32 lanes =
        folds ? default_threads : power_of_two_within(2 * row_threads - 1, default_threads / depth);
    const bool wide = divide_up(row_threads, lanes) >= u64{4} * device.multiprocessors;
    config = {variant, lanes_block(lanes), wide ? Grid::cover() : Grid::per_multiprocessor(3), 0, 1};
    while (needed_shared_bytes(info(variant), config.block, problem) > device.max_block_shared_bytes) {
      (config.block.y > 1 ? config.block.y : config.block.x) /= 2;
    }
    config.shared_bytes = static_cast<u32>(needed_shared_bytes(info(variant), config.block, problem));
    if (make_plan(config, problem, device).refusal.empty()) break;
  }
  return config;
}

inline Config default_segments(const Problem& problem) {
  const u64 mean_bytes = problem.columns * problem.traits.element_bytes / greater<u64>(problem.rows, 1);
  // So little data cannot be uneven enough to be worth a search.
  if (problem.columns * problem.traits.element_bytes <= 32768) {
    const u32 lanes =
        power_of_two_within(greater<u64>(mean_bytes / 32, problem.rows <= 4096 ? 32 : 4), default_threads);
    return {Variant::segments_lanes, lanes_block(lanes), Grid::cover(), 0, 1};
  }
  return {mean_bytes < 128 ? Variant::segments_words : Variant::segments_vectors,
          {128, 1, 1},
          Grid::per_multiprocessor(4),
          24576,
          1};
}

}  // namespace detail

inline Config default_config(const Problem& problem, const DeviceLimits& device) {
  switch (problem.layout) {
    case Layout::whole: return detail::default_whole(problem);
    case Layout::rows: return detail::default_rows(problem, device);
    case Layout::columns: return detail::default_columns(problem, device);
    default: return detail::default_segments(problem);
  }
}

}  // namespace redtune
