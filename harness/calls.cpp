#include "harness/calls.hpp"

#include <fmt/core.h>

#include "redtune/batch/groups.hpp"
#include "redtune/host/pipeline.hpp"

namespace redtune::harness {
namespace {

Problem first_chunk(const Problem& problem, u32 chunk_bytes) {
  if (output_count(problem) == 0) return problem;
  Chunker chunker(problem, nullptr, chunk_bytes);
  if (problem.layout != Layout::segments) return chunker.problem_of(chunker.next().value_or(Chunk{}));
  // The offsets are not at hand, so take segments of the mean length.
  const u64 segments = divide_up(problem.rows, greater<u64>(1, problem.columns / chunker.max_elements()));
  return chunker.problem_of(
      {.columns = chunker.max_elements(), .outputs = lesser(segments, chunker.max_outputs())});
}

Plan host_plan(const Workload& workload, const Config& config, const Problem& problem,
               const DeviceLimits& device, const KernelLimits& kernel) {
  const u32 chunk_bytes =
      config.chunk_bytes != 0 ? config.chunk_bytes : default_chunk_bytes(problem, workload.memory);
  if (!is_legal_pipeline(config.streams, chunk_bytes)) {
    return detail::refuse(fmt::format("host data takes 1 to {} streams and chunks of {} to {} bytes",
                                      max_streams, min_chunk_bytes, max_chunk_bytes));
  }
  Plan plan = detail::plan_chunk(config, first_chunk(problem, chunk_bytes), device, kernel);
  plan.streams = config.streams;
  return plan;
}

}  // namespace

Config default_config_for(const Workload& workload, const Problem& problem, const DeviceLimits& device) {
  if (workload.batch != 0) return default_batch_config(problem);
  if (workload.memory == Memory::device) return default_config(problem, device);
  const u32 chunk_bytes = default_chunk_bytes(problem, workload.memory);
  Config config = detail::default_chunk_config(first_chunk(problem, chunk_bytes), device);
  config.streams = default_host_streams(workload.memory);
  config.chunk_bytes = chunk_bytes;
  return config;
}

Plan plan_for(const Workload& workload, const Config& config, const Problem& problem,
              const DeviceLimits& device, const KernelLimits& kernel) {
  if (workload.memory != Memory::device) return host_plan(workload, config, problem, device, kernel);
  if (config.chunk_bytes != 0) return detail::refuse("a chunk size is for data on the host; see --memory");
  if (workload.batch == 0) return make_plan(config, problem, device, kernel);
  const VariantInfo& variant = info(config.variant);
  if (!serves_batches(variant)) return detail::refuse(fmt::format("{} does not take a batch", variant.name));
  const BatchGroup group{0, lesser<u64>(problem.rows, max_launch_arrays), problem.columns};
  return make_plan(config, group.problem(problem.traits), device, kernel);
}

}  // namespace redtune::harness
