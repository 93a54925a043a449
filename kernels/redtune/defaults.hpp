// The config that the library takes without tuning, from the shape and the device's limits. The rules for
// each layout are in defaults/, and the numbers that they use in defaults/tuning.hpp.
#pragma once

#include "redtune/defaults/columns.hpp"
#include "redtune/defaults/rows.hpp"
#include "redtune/defaults/segments.hpp"
#include "redtune/defaults/spans.hpp"
#include "redtune/defaults/tensor.hpp"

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

// Whether one thread group takes each segment, so that one long segment delays the whole launch.
constexpr bool needs_even_lengths(Variant variant) {
  return info(variant).load == Load::segment_lanes || info(variant).load == Load::segment_scalars;
}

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
