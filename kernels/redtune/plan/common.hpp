// What the plans of all layouts share.
#pragma once

#include <cstdint>
#include <string>

#include "redtune/plan/types.hpp"

namespace redtune::detail {

// Everything that a layout's plan is made from.
struct Request {
  const Config& config;
  const VariantInfo& variant;
  const Problem& problem;
  const DeviceLimits& device;
  const KernelLimits& kernel;
  const Buffers& buffers;
  u32 threads;   // In a block.
  u64 capacity;  // Blocks that can be resident at once.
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

// The elements that one thread of a row or a segment has in flight.
constexpr u32 lane_batch_elements(const VariantInfo& variant, const Problem& problem) {
  const bool scalars = variant.load == Load::row_scalars || variant.load == Load::segment_scalars;
  return variant.unroll * (scalars ? 1 : pack_elements(problem.traits.element_bytes));
}

// The elements that a row's thread group reads with each round trip to memory. That is a cache line at least,
// since a narrow group finds its next loads in the line that it has just fetched.
inline u64 round_trip_elements(const Request& request) {
  return greater<u64>(u64{request.config.block.x} * lane_batch_elements(request.variant, request.problem),
                      128 / request.problem.traits.element_bytes);
}

// Offsets a pointer by integer arithmetic, since the buffers of a plan that is only inspected are null.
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

// One stream's part of the elements, rows, columns or segments.
struct Share {
  u32 stream;
  u64 first;
  u64 count;
};

// Divides `total` items among the config's streams in multiples of `granule`. With no items, it visits one
// empty share.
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

// Reserves `words` of the zeroed scratch, in whole cache lines.
inline u64* take_zeroed(const Request& request, Plan& plan, u64 words) {
  u64* taken = advance<u64>(request.buffers.zeroed, plan.zeroed_bytes);
  plan.zeroed_bytes += round_up(words * sizeof(u64), 128);
  return taken;
}

// Adds a launch to the plan. Its blocks make `round_trips` to memory in all, and each block makes one at a
// time.
inline void add_launch(const Request& request, Plan& plan, const Launch& launch, u64 round_trips) {
  plan.serial_loads = greater(plan.serial_loads, round_trips / lesser(volume(launch.grid), request.capacity));
  plan.launches.push_back(launch);
}

}  // namespace redtune::detail
