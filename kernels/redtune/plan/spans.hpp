// Plans in which many blocks share one output: whole arrays, and rows that are few and long.
#pragma once

#include "redtune/plan/common.hpp"

namespace redtune::detail {

// The pitch of a batch, whose rows are separate arrays. Problem::columns is then the length of the longest.
inline constexpr u64 no_pitch = ~u64{0};

inline u64 span_tile_elements(const VariantInfo& variant, u64 threads, u32 element_bytes) {
  const bool packed =
      variant.load == Load::vector || variant.load == Load::bulk || variant.load == Load::pitched;
  return threads * variant.unroll * (packed ? pack_elements(element_bytes) : 1);
}

inline u32 bulk_stage_bytes(const VariantInfo& variant, u32 threads) {
  return threads * variant.unroll * vector_bytes;
}

// Sets the launch's grid for its span or rows, and returns the round trips to memory that its blocks make in
// all.
inline u64 size_span_grid(const Request& request, Launch& launch) {
  const VariantInfo& variant = request.variant;
  const u32 element_bytes = request.problem.traits.element_bytes;
  Args& args = launch.args;
  if (variant.load == Load::pitched) {
    const u64 row_tiles = divide_up(args.columns, span_tile_elements(variant, launch.block.x, element_bytes));
    const u64 bands = greater<u64>(1, divide_up(args.rows, request.threads / launch.block.x));
    const u64 blocks = blocks_for(request, bands * row_tiles);
    const auto row_blocks = static_cast<u32>(greater<u64>(1, blocks / bands));
    args.tile = row_blocks;
    launch.grid.x = static_cast<u32>(blocks / row_blocks * row_blocks);
    return bands * row_tiles;
  }
  const u64 tiles = divide_up(args.columns, span_tile_elements(variant, request.threads, element_bytes));
  launch.grid.x = static_cast<u32>(greater<u64>(1, blocks_for(request, tiles * args.rows) / args.rows));
  launch.grid.y = static_cast<u32>(args.rows);
  if (variant.load == Load::bulk) {
    const u32 bulk_stages =
        lesser(launch.shared_bytes / bulk_stage_bytes(variant, request.threads), max_bulk_stages);
    args.tile = bulk_stages;
    return tiles * args.rows / bulk_stages;
  }
  return tiles * args.rows / (variant.load == Load::prefetch ? 2 : 1);
}

// Gives the launch what its finish needs. `states` counts those already placed in the partials.
inline void prepare_finish(const Request& request, Plan& plan, Launch& launch, u64& states) {
  const u32 state_bytes = request.problem.traits.state_bytes;
  const auto take_states = [&](u64 count) {
    void* taken = advance(request.buffers.partials, states * state_bytes);
    states += count;
    return taken;
  };
  u32& blocks = launch.grid.x;
  Args& args = launch.args;
  switch (request.variant.finish) {
    case Finish::relaunch:
    case Finish::host:
      args.keep_state = args.keep_state || blocks > 1 || request.variant.finish == Finish::host;
      if (args.keep_state) args.output = take_states(blocks);
      return;
    case Finish::atomic:
      args.zeroed = take_zeroed(request, plan, 3 + slot_words(state_bytes));
      plan.serial_atomics += request.variant.combine == Combine::none ? args.columns : blocks;
      if (state_bytes > 8) plan.serial_loads += blocks;  // Blocks take a lock in turn.
      break;
    case Finish::cooperative: launch.cooperative = true; [[fallthrough]];
    case Finish::ticket:
      args.zeroed = take_zeroed(request, plan, 1);
      // The blocks' partials come after the one state that each stream leaves.
      args.partials = advance(request.buffers.partials, plan.partials_bytes + u64{max_streams} * state_bytes);
      plan.partials_bytes += u64{blocks} * state_bytes;
      break;
    case Finish::cluster:
      for (launch.cluster_blocks = 8; launch.cluster_blocks > blocks;) launch.cluster_blocks /= 2;
      blocks -= blocks % launch.cluster_blocks;
      [[fallthrough]];
    default:
      if (blocks == 1) break;
      if (request.variant.finish == Finish::collector) ++blocks;
      args.zeroed = take_zeroed(request, plan, volume(launch.grid) * slot_words(state_bytes));
  }
  if (args.keep_state) args.output = take_states(1);
}

// Lets vector loads skip their loop and their peeling, if the span is aligned and the grid covers it in one
// pass.
inline void mark_single_pass(const Request& request, Launch& launch) {
  const Problem& problem = request.problem;
  const u32 element_bytes = problem.traits.element_bytes;
  Args& args = launch.args;
  const u32 blocks =
      launch.grid.x - (request.variant.finish == Finish::collector && launch.grid.x > 1 ? 1 : 0);
  const bool aligned =
      (problem.misalignment_bytes | reinterpret_cast<std::uintptr_t>(args.input)) % vector_bytes == 0 &&
      (problem.layout == Layout::whole || args.pitch * element_bytes % vector_bytes == 0);
  const bool covered =
      blocks * span_tile_elements(request.variant, request.threads, element_bytes) >= args.columns;
  if (request.variant.load == Load::vector && aligned && covered && args.columns < 1U << 31 &&
      request.threads >= pack_elements(element_bytes)) {
    const auto single_pass_packs = static_cast<u32>(args.columns / pack_elements(element_bytes));
    args.tile = single_pass_packs;
  }
}

// Reduces the `states` at the start of the partials, ping-ponging until one block is left.
inline void add_partials_passes(const Request& request, Plan& plan, u64 states) {
  const u32 state_bytes = request.problem.traits.state_bytes;
  const u64 halves[] = {0, states * state_bytes};
  plan.partials_bytes =
      greater(plan.partials_bytes, (states + divide_up(states, request.threads)) * state_bytes);
  for (u32 pass = 0;; ++pass) {
    const u64 blocks = request.variant.load == Load::element ? divide_up(states, request.threads) : 1;
    Launch launch = main_launch(request, 0);
    launch.stage = Stage::partials;
    launch.grid.x = static_cast<u32>(blocks);
    if (request.variant.combine == Combine::shuffle) launch.shared_bytes = 0;
    launch.args.input = advance(request.buffers.partials, halves[pass % 2]);
    launch.args.rows = 1;
    launch.args.columns = states;
    launch.args.length = element_count(request.problem);
    launch.args.keep_state = blocks > 1;
    if (blocks > 1) launch.args.output = advance(request.buffers.partials, halves[(pass + 1) % 2]);
    plan.launches.push_back(launch);
    if (blocks == 1) return;
    states = blocks;
  }
}

inline std::string whole_refusal(const Request& request) {
  const VariantInfo& variant = request.variant;
  const Problem& problem = request.problem;
  if (problem.rows > 1 && problem.pitch != problem.columns && variant.load != Load::pitched) {
    return "takes only a contiguous array; `pitched` takes one with padding";
  }
  if (variant.load == Load::element) {
    if (request.config.grid.rule != Grid::Rule::cover)
      return "takes one element a thread, so needs grid `cover`";
    if (request.threads < 2) return "needs at least 2 threads a block for its passes to shrink";
    if (element_count(problem) / request.threads >= request.device.max_grid.x - 8) {
      return "needs more blocks than this GPU's " + text(request.device.max_grid.x);
    }
  }
  if (variant.finish == Finish::cooperative && !request.device.cooperative_launch) {
    return "needs cooperative launches, which this GPU lacks";
  }
  if (variant.finish == Finish::cluster && !request.device.cluster_launch) {
    return "needs cluster launches, which this GPU lacks";
  }
  if (variant.combine == Combine::none && problem.traits.state_bytes > 8) {
    return "has no atomic for a state of " + text(problem.traits.state_bytes) + " bytes; the widest has 8";
  }
  return {};
}

inline Plan plan_whole(const Request& request) {
  Plan plan = refuse(whole_refusal(request));
  if (!plan.refusal.empty()) return plan;
  const Problem& problem = request.problem;
  const u32 state_bytes = problem.traits.state_bytes;
  const bool by_rows = request.variant.load == Load::pitched;
  const u64 total = by_rows ? problem.rows : element_count(problem);
  u64 states = 0;
  u64 blocks = 0;
  for_each_share(request, total, by_rows ? 1 : 256, plan, [&](Share share) {
    Launch launch = main_launch(request, share.stream);
    Args& args = launch.args;
    args.input =
        advance(args.input, share.first * (by_rows ? problem.pitch : 1) * problem.traits.element_bytes);
    args.rows = by_rows ? share.count : 1;
    args.columns = by_rows ? problem.columns : share.count;
    args.first_index = share.first * (by_rows ? problem.columns : 1);
    args.length = element_count(problem);
    args.keep_state = share.count < total;
    const u64 round_trips = size_span_grid(request, launch);
    prepare_finish(request, plan, launch, states);
    mark_single_pass(request, launch);
    blocks += launch.grid.x;
    add_launch(request, plan, launch, round_trips);
  });
  if (request.variant.finish == Finish::cooperative && blocks > request.capacity) {
    return refuse("needs all " + text(blocks) + " blocks resident; this GPU holds " + text(request.capacity));
  }
  if (plan.partials_bytes > 0) plan.partials_bytes += u64{max_streams} * state_bytes;
  plan.deterministic = request.variant.finish != Finish::atomic || problem.traits.order_free;
  if (request.variant.finish == Finish::host) {
    plan.host_states = states;
    plan.partials_bytes = states * state_bytes;
  } else if (states > 0) {
    add_partials_passes(request, plan, states);
  }
  return plan;
}

inline Plan plan_split_rows(const Request& request) {
  if (request.problem.rows > request.device.max_grid.y) {
    return refuse("gives each row its own blocks, so takes " + text(request.device.max_grid.y) +
                  " rows at most");
  }
  Plan plan;
  u64 states = 0;
  for_each_share(request, request.problem.rows, 1, plan, [&](Share share) {
    Launch launch = rows_launch(request, share);
    const u64 round_trips = size_span_grid(request, launch);
    prepare_finish(request, plan, launch, states);
    if (request.problem.pitch == no_pitch) {
      // A batch's arrays differ in length and alignment, so a single pass cannot be promised. The kernel
      // looks its array up in a table. `input` carries the share's first index in that table, as the address
      // of that element of a null array.
      launch.args.input = advance(nullptr, share.first * request.problem.traits.element_bytes);
      launch.args.pitch = 0;
    } else {
      mark_single_pass(request, launch);
    }
    add_launch(request, plan, launch, round_trips);
  });
  return plan;
}

}  // namespace redtune::detail
