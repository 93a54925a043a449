// Turns a config and a problem into launches, or into the reason why not. The library and the tuner both
// go through make_plan, so a config runs in a user's program exactly as it was timed. No CUDA calls.
#pragma once

#include "redtune/plan/columns.hpp"
#include "redtune/plan/rows.hpp"
#include "redtune/plan/segments.hpp"
#include "redtune/plan/spans.hpp"
#include "redtune/plan/tensor.hpp"

namespace redtune {

constexpr bool serves(const VariantInfo& variant, Layout layout) {
  if (reads_tensors(variant.load)) return layout == Layout::tensor;
  switch (variant.load) {
    case Load::row_lanes:
    case Load::row_scalars:
    case Load::row_tile: return layout == Layout::rows;
    case Load::column_vector:
    case Load::column_unaligned:
    case Load::column_alone: return layout == Layout::columns;
    case Load::segment_words:
    case Load::segment_vectors:
    case Load::segment_lanes:
    case Load::segment_scalars: return layout == Layout::segments;
    case Load::pitched: return layout == Layout::whole;
    default:
      return layout == Layout::whole || (layout == Layout::rows && (variant.finish == Finish::tagged ||
                                                                    variant.finish == Finish::collector));
  }
}

// Whether a plan for this config may launch Stage::partials.
constexpr bool has_partials_stage(const Config& config, Layout layout) {
  return layout == Layout::whole && (config.streams > 1 || info(config.variant).finish == Finish::relaunch);
}

// Why no kernel can have this block; empty if one can.
inline std::string block_refusal(Dim3 block, const DeviceLimits& device) {
  using detail::text;
  const Dim3 limit = device.max_block;
  if (block.x == 0 || block.y == 0 || block.z == 0) return "block " + text(block) + " has no threads";
  if (u64{block.x} * block.y > ~u32{0} || volume(block) > device.max_block_threads) {
    return "block " + text(block) + " has " + text(volume(block)) + " threads; this GPU allows " +
           text(device.max_block_threads);
  }
  if (block.x > limit.x || block.y > limit.y || block.z > limit.z) {
    return "block " + text(block) + " is larger in one dimension than this GPU's " + text(limit);
  }
  return {};
}

// The least dynamic shared memory with which a variant runs.
inline u64 needed_shared_bytes(const VariantInfo& variant, Dim3 block, const Problem& problem) {
  const u64 threads = volume(block);
  const OperatorTraits& traits = problem.traits;
  if (reads_tensors(variant.load))
    return threads * thread_outputs(variant.load, traits.element_bytes, traits.state_bytes) *
           traits.state_bytes;
  switch (variant.load) {
    case Load::bulk: return u64{2} * detail::bulk_stage_bytes(variant, static_cast<u32>(threads));
    case Load::row_tile:
      return threads / block.x * problem.pitch * traits.element_bytes + detail::stage_slack_bytes;
    case Load::column_vector:
    case Load::column_unaligned:
      return threads * detail::thread_columns(variant, traits) * traits.state_bytes;
    case Load::segment_words:
    case Load::segment_vectors: return divide_up(threads, warp_threads) * detail::segment_granule_bytes;
    default:
      return variant.combine == Combine::none || variant.combine == Combine::shuffle
                 ? 0
                 : threads * traits.state_bytes;
  }
}

namespace detail {

inline std::string limits_refusal(const Config& config, const Problem& problem, const DeviceLimits& device,
                                  const KernelLimits& kernel) {
  const VariantInfo& variant = info(config.variant);
  const u64 threads = volume(config.block);
  if (!serves(variant, problem.layout)) return "does not serve this layout";
  if (device.architecture < variant.min_architecture) {
    return "needs sm_" + text(variant.min_architecture) + "; this GPU is sm_" + text(device.architecture);
  }
  if (config.streams < 1 || config.streams > max_streams) {
    return "takes 1 to " + text(max_streams) + " streams, not " + text(config.streams);
  }
  if (config.grid.rule != Grid::Rule::cover && config.grid.count == 0) return "needs at least one block";
  if (threads > kernel.max_block_threads) {
    return "uses " + text(kernel.registers) + " registers a thread, which allows " +
           text(kernel.max_block_threads) + " threads a block, not " + text(threads);
  }
  const u64 needed = needed_shared_bytes(variant, config.block, problem);
  if (config.shared_bytes < needed) {
    return "needs " + text(needed) + " bytes of Ns, not " + text(config.shared_bytes);
  }
  if (u64{config.shared_bytes} + kernel.static_shared_bytes > device.max_block_shared_bytes) {
    return "has " + text(kernel.static_shared_bytes) + " static and " + text(config.shared_bytes) +
           " dynamic shared bytes; this GPU allows " + text(device.max_block_shared_bytes) + " a block";
  }
  if (resident_blocks(threads, config.shared_bytes, device, kernel) == 0) {
    return "has no room on a multiprocessor for one block of " + text(threads) + " threads";
  }
  return {};
}

inline Plan plan_layout(const Request& request) {
  if (output_count(request.problem) == 0) return {};
  switch (request.problem.layout) {
    case Layout::whole: return plan_whole(request);
    case Layout::tensor: return plan_tensor(request);
    case Layout::columns:
      return request.variant.finish == Finish::none ? plan_columns_alone(request) : plan_columns(request);
    case Layout::segments:
      return request.variant.finish == Finish::none ? plan_segment_lanes(request) : plan_segments(request);
    default: return request.variant.finish == Finish::none ? plan_rows(request) : plan_split_rows(request);
  }
}

}  // namespace detail

inline Plan make_plan(const Config& config, const Problem& problem, const DeviceLimits& device,
                      const KernelLimits& kernel = {}, const Buffers& buffers = {}) {
  Plan plan = detail::refuse(block_refusal(config.block, device));
  if (!plan.refusal.empty()) return plan;
  const VariantInfo& variant = info(config.variant);
  plan.refusal = detail::limits_refusal(config, problem, device, kernel);
  if (plan.refusal.empty()) {
    const auto threads = static_cast<u32>(volume(config.block));
    const u64 capacity =
        u64{resident_blocks(threads, config.shared_bytes, device, kernel)} * device.multiprocessors;
    plan = detail::plan_layout({config, variant, problem, device, kernel, buffers, threads, capacity});
  }
  if (!plan.refusal.empty()) plan.refusal = variant.name + (" " + plan.refusal);
  return plan;
}

}  // namespace redtune
