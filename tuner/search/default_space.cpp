#include "tuner/search/default_space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "harness/catalog.hpp"
#include "redtune/batch/groups.hpp"
#include "redtune/defaults.hpp"
#include "runtime/calls.hpp"

namespace redtune::tuner {
namespace {

// No GPU returns a load sooner, from DRAM or from L1, or takes more than this into a multiprocessor.
constexpr double memory_trip_us = 0.2;
constexpr double cached_trip_us = 0.008;
constexpr double multiprocessor_bytes_per_clock = 128;

// The other variants only show the steps from the naive kernel, and get a small space.
bool is_contender(const VariantInfo& variant) {
  return variant.finish == Finish::tagged || variant.finish == Finish::collector ||
         variant.finish == Finish::none;
}

// Blocks whose x is a power of two within a factor of `reach` of `lanes`.
std::vector<Dim3> blocks_around(u64 lanes, u32 reach, std::initializer_list<u32> sizes) {
  std::vector<Dim3> blocks;
  for (const u32 threads : sizes) {
    const u64 middle = std::clamp<u64>(lanes, 1, threads);
    for (u32 x = 1; x <= threads; x *= 2) {
      if (u64{x} * reach >= middle && x <= middle * reach) blocks.push_back({x, threads / x, 1});
    }
  }
  return blocks;
}

std::vector<Dim3> column_blocks(const VariantInfo& variant, const Problem& problem) {
  const detail::ColumnReads reads(variant, problem);
  const u64 period = reads.period();
  const u64 row_threads = reads.row_threads();
  std::vector<Dim3> blocks;
  for (const u32 threads : {128U, 256U, 384U, 512U, 768U, 1024U}) {
    for (u32 x = 1; threads % x == 0; x *= 2) {
      const bool folds = x == threads && problem.pitch == problem.columns;
      const bool filled = (x < 2 * row_threads && threads / x <= std::max(problem.rows, period)) || folds;
      if ((filled || x == threads) && (x >= 8 || x >= row_threads)) blocks.push_back({x, threads / x, 1});
    }
    if (row_threads > 0 && row_threads * period < threads && !is_power_of_two(row_threads)) {
      blocks.push_back(
          {static_cast<u32>(row_threads), static_cast<u32>(threads / row_threads / period * period), 1});
    }
  }
  return blocks;
}

std::vector<Dim3> segment_blocks(const VariantInfo& variant, const Problem& problem) {
  const u64 mean_length = problem.columns / std::max<u64>(problem.rows, 1);
  // Too few segments to fill the GPU are best spread over many lanes each.
  u32 reach = problem.rows < 16384 ? 32 : 4;
  if (problem.rows < 2048) reach = 1024;
  return blocks_around(mean_length / detail::lane_batch_elements(variant, problem), reach,
                       {64, 128, 256, 1024});
}

bool takes_tensor(const VariantInfo& variant, const Problem& problem) {
  return problem.layout == Layout::tensor && detail::TensorReads(variant, problem).refusal() == nullptr;
}

// A block has to fit the tensor's inner extents, so these vary the arguments of the library's own rule.
std::vector<Dim3> tensor_blocks(const VariantInfo& variant, const Problem& problem,
                                const DeviceLimits& device) {
  if (!takes_tensor(variant, problem)) return {{256}};  // So that the report gives the plan's reason.
  const detail::TensorReads reads(variant, problem);
  const u64 usual = detail::tensor_team(reads, device);
  std::vector<Dim3> blocks;
  for (const u64 threads : {128, 256, 512}) {
    for (const u64 team : {usual / 4, usual, usual * 4, usual * 16, reads.batches()}) {
      for (const u64 run_bytes : {128, 256, 1024}) {
        const Dim3 block = detail::tensor_block(reads, threads, team, run_bytes);
        const auto is_same = [&](Dim3 other) { return other.x == block.x && other.y == block.y; };
        if (std::ranges::none_of(blocks, is_same)) blocks.push_back(block);
      }
    }
  }
  return blocks;
}

std::vector<Grid> tensor_grids() {
  std::vector<Grid> grids = {Grid::cover(), Grid::resident()};
  for (const u32 count : {2U, 3U, 4U, 5U, 6U, 8U, 10U, 12U, 16U, 24U})
    grids.push_back(Grid::per_multiprocessor(count));
  return grids;
}

// Whether the view has more elements than the memory that it spans.
bool repeats_elements(const Tensor& tensor) {
  u64 elements = 1;
  u64 span = 1;
  for (const Dimension& dimension : std::span(tensor.at, tensor.count)) {
    if (dimension.stride == 0) return true;
    elements *= dimension.extent;
    span += (dimension.extent - 1) * spacing_of(dimension);
  }
  return elements > span;
}

// Up to the first that reaches `enough`.
std::vector<u32> up_to(u64 enough, std::vector<u32> values) {
  const auto last = std::ranges::lower_bound(values, enough);
  if (last != values.end()) values.erase(last + 1, values.end());
  return values;
}

// The bus is far slower than any sensible kernel, so only the pipeline is worth tuning.
void add_host_defaults(Axes& axes, const Config& usual, const Problem& problem, bool pinned) {
  constexpr u32 mebibyte = 1 << 20;
  if (axes.variants.empty() && axes.blocks.empty()) {
    axes.variants = {usual.variant};
    axes.blocks = {usual.block};
    if (axes.grids.empty()) axes.grids = {usual.grid};
    if (axes.shared_bytes.empty()) axes.shared_bytes = {usual.shared_bytes};
  }
  if (axes.streams.empty())
    axes.streams = pinned ? std::vector<u32>{1, 2, 4} : std::vector<u32>{1, 2, 4, 8, 12, 16};
  if (axes.chunk_bytes.empty()) {
    axes.chunk_bytes =
        up_to(read_bytes(problem),
              pinned ? std::vector{mebibyte, 4 * mebibyte, 16 * mebibyte, 32 * mebibyte, 64 * mebibyte}
                     : std::vector{mebibyte / 2, mebibyte, 2 * mebibyte, 4 * mebibyte, 8 * mebibyte});
  }
}

void add_batch_defaults(Axes& axes, u32 arrays, const DeviceLimits& device) {
  if (axes.streams.empty()) axes.streams = up_to(arrays, {1, 2, 4, 8, 16});
  if (axes.blocks.empty()) axes.blocks = {{128}, {256}, {512}};
  if (!axes.variants.empty()) return;
  for (const VariantInfo& variant : variants) {
    if (serves_batches(variant) && variant.min_architecture <= device.architecture)
      axes.variants.push_back(variant.id);
  }
}

}  // namespace

Axes with_call_defaults(Axes axes, const harness::Workload& workload, const Problem& problem,
                        const DeviceLimits& device) {
  if (axes.only_listed()) return axes;
  if (workload.batch != 0) add_batch_defaults(axes, workload.batch, device);
  if (workload.memory != Memory::device) {
    add_host_defaults(axes, default_config(reduction_of(workload, problem), device), problem,
                      workload.memory == Memory::pinned);
  }
  return axes;
}

std::vector<Variant> default_variants(const Problem& problem, const DeviceLimits& device) {
  const bool padded_whole = problem.layout == Layout::whole && problem.rows > 1;
  const u64 row_bytes = problem.columns * problem.traits.element_bytes;
  std::vector<Variant> chosen;
  for (const VariantInfo& variant : variants) {
    if (!serves(variant, problem.layout) || variant.min_architecture > device.architecture) continue;
    if (problem.layout == Layout::whole && (variant.load == Load::pitched) != padded_whole) continue;
    if (problem.layout == Layout::rows) {
      const bool splits_rows = variant.finish != Finish::none;
      if (splits_rows && (row_bytes < 4096 || problem.rows > device.max_grid.y)) continue;
      if (variant.load == Load::row_scalars && (problem.columns > 4096 || read_bytes(problem) > 4 << 20))
        continue;
      if (variant.load == Load::row_tile && problem.pitch * problem.traits.element_bytes > 8192) continue;
    }
    if (reads_tensors(variant.load) && !takes_tensor(variant, problem)) continue;
    if (variant.load == Load::column_alone && problem.rows > 16384) continue;
    chosen.push_back(variant.id);
  }
  return chosen;
}

std::vector<Dim3> default_blocks(Variant variant, const Problem& problem, const DeviceLimits& device) {
  const VariantInfo& row = info(variant);
  if (reads_tensors(row.load)) return tensor_blocks(row, problem, device);
  const u64 row_bytes = problem.columns * problem.traits.element_bytes;
  switch (row.load) {
    case Load::pitched:
    case Load::row_lanes:
      return blocks_around(row_bytes / (u64{vector_bytes} * row.unroll), 8, {64, 128, 256, 512, 1024});
    case Load::row_scalars: return blocks_around(problem.columns / 2, 4, {64, 128, 256, 512, 1024});
    case Load::row_tile: return blocks_around(row_bytes / 128, 4, {64, 128, 256, 512});
    case Load::segment_lanes:
    case Load::segment_scalars: return segment_blocks(row, problem);
    case Load::column_vector:
    case Load::column_unaligned: return column_blocks(row, problem);
    case Load::column_alone: return {{64}, {128}, {256}, {512}};
    case Load::segment_words:
    case Load::segment_vectors: return {{32}, {64}, {128}, {256}};
    default: break;
  }
  if (is_contender(row)) return {{64}, {128}, {192}, {256}, {384}, {512}, {768}, {1024}};
  return {{128}, {256}, {512}, {1024}};
}

std::vector<Grid> default_grids(Variant variant, Dim3 block, const Problem& problem,
                                const DeviceLimits& device) {
  const VariantInfo& row = info(variant);
  if (reads_tensors(row.load)) return tensor_grids();
  std::vector<Grid> grids = {Grid::cover()};
  if (row.load == Load::element) return grids;
  if (problem.layout == Layout::columns || problem.layout == Layout::segments)
    grids.push_back(Grid::resident());
  const u64 full = std::max<u64>(1, device.multiprocessor_threads / volume(block));
  for (const u32 count : {1U, 2U, 3U, 4U, 5U, 6U, 8U, 10U, 12U, 16U, 24U, 32U, 64U, 128U}) {
    const bool useful = u64{count} * 16 >= full && count <= full * 16;
    if (useful && (is_contender(row) || (is_power_of_two(count) && count <= full * 2))) {
      grids.push_back(Grid::per_multiprocessor(count));
    }
  }
  // A small input may be best left to a few blocks.
  const u64 block_bytes = read_bytes(problem) / device.multiprocessors;
  for (u32 count = 1; block_bytes < 65536 && count < device.multiprocessors; count *= 2) {
    if (count == 1 || is_contender(row)) grids.push_back(Grid::blocks(count));
  }
  return grids;
}

std::vector<u32> default_shared_bytes(Variant variant, Dim3 block, const Problem& problem) {
  const VariantInfo& row = info(variant);
  const auto needed = static_cast<u32>(std::min<u64>(needed_shared_bytes(row, block, problem), 1U << 30));
  std::vector<u32> sizes = {needed};
  if (row.load == Load::bulk) {
    sizes.push_back(2 * needed);
  } else if (row.load == Load::row_tile) {
    for (const u32 tile : {4096U, 8192U, 16384U, 24576U, 32768U}) {
      if (tile > needed) sizes.push_back(tile + detail::stage_slack_bytes);
    }
  } else if (problem.layout == Layout::segments && needed > 0) {
    for (const u32 depth : {2U, 4U, 6U, 8U, 12U, 16U}) sizes.push_back(depth * needed);
  }
  return sizes;
}

// Splitting one device array only adds a fork and a join: a few configs show by how much.
std::vector<u32> default_streams(const Config& config) {
  const bool shown = is_contender(info(config.variant)) && volume(config.block) == 256 &&
                     config.grid.rule == Grid::Rule::per_multiprocessor && config.grid.count == 2;
  return shown ? std::vector<u32>{1, 2, 4} : std::vector<u32>{1};
}

LowerBound lower_bound(const Plan& plan, const Problem& problem, const Device& device, bool warm_cache) {
  const double clocks_per_us = device.clock_khz / 1e3;
  u64 blocks = 0;
  for (const Launch& launch : plan.launches) blocks += volume(launch.grid);
  const u64 busy = std::clamp<u64>(blocks, 1, device.limits.multiprocessors);
  // The elements of a broadcast or overlapping view are read again, from the cache.
  const bool cached = warm_cache || repeats_elements(problem.tensor);
  const double by_trips = static_cast<double>(plan.serial_loads) * (cached ? cached_trip_us : memory_trip_us);
  const double by_width = static_cast<double>(read_bytes(problem)) /
                          (static_cast<double>(busy) * multiprocessor_bytes_per_clock * clocks_per_us);
  // A warp may merge its atomics into one.
  const double by_atomics = static_cast<double>(plan.serial_atomics) / warp_threads / clocks_per_us;
  if (by_atomics > std::max(by_trips, by_width)) {
    return {by_atomics, fmt::format("{} atomics on one address", plan.serial_atomics)};
  }
  if (by_trips > by_width) return {by_trips, fmt::format("{} trips to memory in a row", plan.serial_loads)};
  return {by_width, fmt::format("{} multiprocessors read it all", busy)};
}

}  // namespace redtune::tuner
