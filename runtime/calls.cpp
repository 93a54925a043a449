#include "runtime/calls.hpp"

#include <fmt/format.h>

#include "redtune/batch/groups.hpp"
#include "redtune/host/pipeline.hpp"

namespace redtune {
namespace {

Problem first_chunk(const Problem& problem, u32 chunk_bytes) {
  if (output_count(problem) == 0) return problem;
  static constexpr u64 no_offsets[2] = {};
  Chunker chunker(problem, no_offsets, chunk_bytes);
  if (problem.layout != Layout::segments) return chunker.problem_of(chunker.next().value_or(Chunk{}));
  // The offsets are not at hand, so take segments of the mean length.
  const u64 segments = divide_up(problem.rows, greater<u64>(1, problem.columns / chunker.max_elements()));
  return chunker.problem_of(
      {.columns = chunker.max_elements(), .outputs = lesser(segments, chunker.max_outputs())});
}

Plan host_plan(const Config& config, const Reduction& reduction, const DeviceLimits& device,
               const KernelLimits& kernel) {
  const u32 chunk_bytes =
      config.chunk_bytes != 0 ? config.chunk_bytes : default_chunk_bytes(reduction.problem, reduction.memory);
  if (!is_legal_pipeline(config.streams, chunk_bytes)) {
    return detail::refuse(fmt::format("host data takes 1 to {} streams and chunks of {} to {} bytes",
                                      max_streams, min_chunk_bytes, max_chunk_bytes));
  }
  Plan plan =
      make_plan(detail::for_one_chunk(config), first_chunk(reduction.problem, chunk_bytes), device, kernel);
  if (plan.host_states > 0) {
    return detail::refuse(
        fmt::format("{} leaves many states, and a chunk has room for one", info(config.variant).name));
  }
  plan.streams = config.streams;
  return plan;
}

Plan batch_plan(const Config& config, const Problem& rows, const DeviceLimits& device,
                const KernelLimits& kernel) {
  const VariantInfo& variant = info(config.variant);
  if (!serves_batches(variant)) return detail::refuse(fmt::format("{} does not take a batch", variant.name));
  const auto plan_group = [&](u64 arrays) {
    return make_plan(config, BatchGroup{0, arrays, rows.columns}.problem(rows.traits), device, kernel);
  };
  Plan plan = plan_group(lesser<u64>(rows.rows, max_launch_arrays));
  // The last group may have fewer arrays, and more blocks for each.
  if (rows.rows > max_launch_arrays)
    plan.zeroed_bytes = greater(plan.zeroed_bytes, plan_group(rows.rows % max_launch_arrays).zeroed_bytes);
  return plan;
}

}  // namespace

Config default_config(const Reduction& reduction, const DeviceLimits& device) {
  const Problem& problem = reduction.problem;
  if (reduction.batch) return default_batch_config(problem);
  if (reduction.memory == Memory::device) return default_config(problem, device);
  const u32 chunk_bytes = default_chunk_bytes(problem, reduction.memory);
  Config config = default_config(first_chunk(problem, chunk_bytes), device);
  config.streams = default_host_streams(reduction.memory);
  config.chunk_bytes = chunk_bytes;
  return config;
}

Plan make_plan(const Config& config, const Reduction& reduction, const DeviceLimits& device,
               const KernelLimits& kernel) {
  if (reduction.memory != Memory::device) return host_plan(config, reduction, device, kernel);
  if (config.chunk_bytes != 0) return detail::refuse("a chunk size is for data on the host; see --memory");
  return reduction.batch ? batch_plan(config, reduction.problem, device, kernel)
                         : make_plan(config, reduction.problem, device, kernel);
}

}  // namespace redtune
