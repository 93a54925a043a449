// Plans for columns.
#pragma once

#include <numeric>

#include "redtune/plan/common.hpp"

namespace redtune::detail {

constexpr u32 thread_columns(const VariantInfo& variant, const OperatorTraits& traits) {
  return redtune::thread_columns(variant.load, traits.element_bytes, traits.state_bytes);
}

// Rows this far apart are equally far from a multiple of `alignment` elements.
inline u64 alignment_period(u64 pitch, u32 alignment) {
  return alignment / std::gcd<u64, u64>(pitch, alignment);
}

inline bool starts_aligned(const Problem& problem, u32 alignment) {
  return problem.misalignment_bytes % (alignment * problem.traits.element_bytes) == 0;
}

// How many elements too early the aligned reads of a row may start.
inline u32 column_stagger(const Problem& problem, u32 alignment) {
  return starts_aligned(problem, alignment) && problem.pitch % alignment == 0 ? 0 : alignment - 1;
}

// How many rows of a narrow, unpadded matrix a block's `width` columns take as one long row.
inline u64 folded_rows(const Problem& problem, u64 width, u32 alignment) {
  if (problem.pitch != problem.columns) return 1;
  const u64 step = alignment_period(problem.pitch, alignment);
  return greater<u64>(1, width / problem.columns / step * step);
}

inline Launch columns_launch(const Request& request, Share share) {
  const Problem& problem = request.problem;
  Launch launch = main_launch(request, share.stream);
  Args& args = launch.args;
  args.input = advance(args.input, share.first * problem.traits.element_bytes);
  args.output = advance(args.output, share.first * problem.traits.result_bytes);
  args.columns = share.count;
  return launch;
}

// Args::tile is the fold. grid.x runs over tiles of columns. grid.y splits the rows among workers, and then
// has enough collectors to poll all their slots at once.
inline Plan plan_columns(const Request& request) {
  const Problem& problem = request.problem;
  const u32 owned = thread_columns(request.variant, problem.traits);
  const u32 alignment = request.variant.load == Load::column_vector ? owned : 1;
  const bool shifted = !starts_aligned(problem, alignment);
  const u32 lanes = request.config.block.x;
  const u32 depth = request.threads / lanes;
  Plan plan;
  for_each_share(request, problem.columns, 32, plan, [&](Share share) {
    Launch launch = columns_launch(request, share);
    Args& args = launch.args;
    const bool may_fold = share.count == problem.columns;
    const u64 fold = may_fold ? folded_rows(problem, column_tile(lanes, owned, shifted), alignment) : 1;
    const u64 period = alignment_period(problem.pitch * fold, alignment);
    if (depth % period != 0) {
      plan.refusal = "needs block.y x block.z to be a multiple of " + text(period) + " for rows " +
                     text(problem.pitch) + " elements apart; it is " + text(depth);
    }
    args.tile = static_cast<u32>(fold);
    args.staggered = shifted || period > 1;
    const u64 width = lesser<u64>(column_tile(lanes, owned, args.staggered), share.count);
    const u64 tiles = divide_up(share.count, width);
    const u64 trips = divide_up(problem.rows, fold * depth * request.variant.unroll);
    const bool cover = request.config.grid.rule == Grid::Rule::cover;
    const u64 blocks = blocks_for(request, cover ? tiles : tiles * greater<u64>(trips, 1));
    launch.grid.x = static_cast<u32>(lesser(blocks, tiles));
    const u64 workers = lesser<u64>(blocks / launch.grid.x, request.device.max_grid.y - width);
    if (workers > 1) {
      const u64 slice = greater<u64>(1, request.threads / divide_up(workers, column_polls));
      args.collectors = static_cast<u32>(divide_up(width, slice));
      args.zeroed =
          take_zeroed(request, plan, tiles * workers * width * slot_words(problem.traits.state_bytes));
    }
    launch.grid.y = static_cast<u32>(workers) + args.collectors;
    add_launch(request, plan, launch, tiles * trips);
  });
  return plan.refusal.empty() ? plan : refuse(plan.refusal);
}

inline Plan plan_columns_alone(const Request& request) {
  Plan plan = refuse(whole_warps_refusal(request));
  if (!plan.refusal.empty()) return plan;
  const Problem& problem = request.problem;
  for_each_share(request, problem.columns, 32, plan, [&](Share share) {
    Launch launch = columns_launch(request, share);
    const u64 tiles =
        divide_up(share.count, u64{request.threads} * thread_columns(request.variant, problem.traits));
    launch.grid.x = static_cast<u32>(blocks_for(request, tiles));
    add_launch(request, plan, launch, tiles * divide_up(problem.rows, request.variant.unroll));
  });
  return plan;
}

}  // namespace redtune::detail
