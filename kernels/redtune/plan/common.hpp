// What the plans of all layouts share.
#pragma once

#include <cstdint>
#include <string>

#include "redtune/plan/types.hpp"

namespace redtune::detail {

struct Request {
  const Config& config;
  const VariantInfo& variant;
  const Problem& problem;
  const DeviceLimits& device;
  const KernelLimits& kernel;
  const Buffers& buffers;
  u32 threads;   // In a block.
  u64 capacity;  // Blocks that the GPU holds at once.
};

inline std::string text(u64 number) { return std::to_string(number); }

inline std::string text(Dim3 extent) {
  std::string result = text(extent.x);
  if (extent.y != 1 || extent.z != 1) result += "x" + text(extent.y);
  if (extent.z != 1) result += "x" + text(extent.z);
  return result;
}

inline Plan refuse(const std::string& reason) {
  Plan plan;
  plan.refusal = reason;
  return plan;
}

inline std::string whole_warps_refusal(const Request& request) {
  if (request.threads % warp_threads == 0) return {};
  return "needs whole warps; block " + text(request.config.block) + " has " + text(request.threads) +
         " threads";
}

inline std::string lanes_refusal(const Request& request) {
  const u32 lanes = request.config.block.x;
  if (is_power_of_two(lanes) || lanes % warp_threads == 0) return whole_warps_refusal(request);
  return "needs block.x to divide a warp or be a multiple of one; it is " + text(lanes);
}

// What one lane of a row's or a segment's team loads at a time.
constexpr u32 lane_batch_elements(const VariantInfo& variant, const Problem& problem) {
  const bool scalars = variant.load == Load::row_scalars || variant.load == Load::segment_scalars;
  return variant.unroll * (scalars ? 1 : pack_elements(problem.traits.element_bytes));
}

// A narrow team finds most of its loads in the cache line of the one before.
inline u64 team_trip_elements(const Request& request) {
  return greater<u64>(u64{request.config.block.x} * lane_batch_elements(request.variant, request.problem),
                      128 / request.problem.traits.element_bytes);
}

// By integer arithmetic, since the buffers of a plan that is only inspected are null.
template <class T = void>
T* advance(const void* base, u64 bytes) {
  return reinterpret_cast<T*>(reinterpret_cast<std::uintptr_t>(base) + bytes);  // NOLINT(*-int-to-ptr)
}

// The config's grid, cut to the `tiles` that there are. Every kernel loops, so fewer blocks do as well.
inline u64 blocks_for(const Request& request, u64 tiles) {
  const Grid grid = request.config.grid;
  u64 blocks = tiles;
  if (grid.rule == Grid::Rule::blocks) blocks = grid.count;
  if (grid.rule == Grid::Rule::per_multiprocessor) blocks = u64{grid.count} * request.device.multiprocessors;
  if (grid.rule == Grid::Rule::resident) blocks = request.capacity;
  return greater<u64>(1, lesser(lesser(blocks, tiles), u64{request.device.max_grid.x} - 8));
}

struct Share {
  u32 stream;
  u64 first;
  u64 count;
};

// Deals `total` items to the config's streams in multiples of `granule`. The first share may be empty.
template <class Visit>
void for_each_share(const Request& request, u64 total, u64 granule, Plan& plan, Visit visit) {
  const u64 size = round_up(divide_up(total, request.config.streams), granule);
  plan.streams = 0;
  u64 first = 0;
  do {
    visit(Share{plan.streams++, first, lesser(size, total - first)});
    first += size;
  } while (first < total);
}

// A launch of the main kernel on the whole problem, for the caller to narrow.
inline Launch main_launch(const Request& request, u32 stream) {
  const Problem& problem = request.problem;
  Launch launch;
  launch.stream = stream;
  launch.block = request.config.block;
  launch.shared_bytes = request.config.shared_bytes;
  launch.args.input = request.buffers.input;
  launch.args.output = request.buffers.output;
  launch.args.rows = problem.rows;
  launch.args.columns = problem.columns;
  launch.args.pitch = problem.pitch;
  return launch;
}

// Narrows a launch to a share of the rows, each with its own output.
inline Launch rows_launch(const Request& request, Share share) {
  const Problem& problem = request.problem;
  Launch launch = main_launch(request, share.stream);
  launch.args.input = advance(launch.args.input, share.first * problem.pitch * problem.traits.element_bytes);
  launch.args.output = advance(launch.args.output, share.first * problem.traits.result_bytes);
  launch.args.rows = share.count;
  launch.args.length = problem.columns;
  return launch;
}

inline u64* take_zeroed(const Request& request, Plan& plan, u64 words) {
  u64* taken = advance<u64>(request.buffers.zeroed, plan.zeroed_bytes);
  plan.zeroed_bytes += round_up(words * sizeof(u64), 128);
  return taken;
}

// Records a launch whose blocks make `trips` trips to memory between them, each block one at a time.
inline void add_launch(const Request& request, Plan& plan, const Launch& launch, u64 trips) {
  plan.serial_loads = greater(plan.serial_loads, trips / lesser(volume(launch.grid), request.capacity));
  plan.launches.push_back(launch);
}

}  // namespace redtune::detail
