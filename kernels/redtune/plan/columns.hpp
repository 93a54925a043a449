// Plans for columns.
#pragma once

#include <numeric>

#include "redtune/plan/common.hpp"

namespace redtune::detail {

constexpr u32 thread_columns(const VariantInfo& variant, const OperatorTraits& traits) {
  return redtune::thread_columns(variant.load, traits.element_bytes, traits.state_bytes);
}

// How a variant's threads read the rows of a matrix.
class ColumnReads {
 public:
  ColumnReads(const VariantInfo& variant, const Problem& problem)
      : problem_(problem),
        owned_(thread_columns(variant, problem.traits)),
        alignment_(variant.load == Load::column_vector ? owned_ : 1),
        shifted_(problem.misalignment_bytes % (alignment_ * problem.traits.element_bytes) != 0) {}

  // The distance at which long rows are equally far from alignment. A long row is `merged` rows of the
  // matrix.
  u64 period(u64 merged = 1) const {
    return alignment_ / std::gcd<u64, u64>(problem_.pitch * merged, alignment_);
  }

  // Whether each thread's rows are all equally far from alignment, with `depth` threads down the matrix.
  bool allows_depth(u32 depth, u64 merged) const { return depth % period(merged) == 0; }

  // Whether some reads start before their row.
  bool staggered(u64 merged = 1) const { return shifted_ || period(merged) > 1; }

  // The threads that one row occupies.
  u64 row_threads() const { return divide_up(problem_.columns + (staggered() ? alignment_ - 1 : 0), owned_); }

  u32 tile_columns(u32 lanes, u64 merged) const { return column_tile(lanes, owned_, staggered(merged)); }

  // How many rows of a narrow, unpadded matrix `lanes` threads read as one long row.
  u64 merged_rows(u32 lanes) const {
    if (problem_.pitch != problem_.columns || problem_.columns == 0) return 1;
    return greater<u64>(1, column_tile(lanes, owned_, shifted_) / problem_.columns / period() * period());
  }

 private:
  const Problem& problem_;
  u32 owned_;
  u32 alignment_;  // In elements.
  bool shifted_;
};

inline Launch columns_launch(const Request& request, Share share) {
  const Problem& problem = request.problem;
  Launch launch = main_launch(request, share.stream);
  Args& args = launch.args;
  args.input = advance(args.input, share.first * problem.traits.element_bytes);
  args.output = advance(args.output, share.first * problem.traits.result_bytes);
  args.columns = share.count;
  return launch;
}

// grid.x runs over tiles of columns. grid.y has the workers that divide the rows, and then enough collectors
// to poll all their slots at once.
inline Plan plan_columns(const Request& request) {
  const Problem& problem = request.problem;
  const ColumnReads reads(request.variant, problem);
  const u32 lanes = request.config.block.x;
  const u32 depth = request.threads / lanes;
  Plan plan;
  for_each_share(request, problem.columns, 32, plan, [&](Share share) {
    Launch launch = columns_launch(request, share);
    Args& args = launch.args;
    const u64 merged_rows = share.count == problem.columns ? reads.merged_rows(lanes) : 1;
    if (!reads.allows_depth(depth, merged_rows)) {
      plan.refusal = "needs block.y x block.z to be a multiple of " + text(reads.period(merged_rows)) +
                     " for rows " + text(problem.pitch) + " elements apart; it is " + text(depth);
    }
    args.tile = static_cast<u32>(merged_rows);
    args.staggered = reads.staggered(merged_rows);
    const u64 width = lesser<u64>(reads.tile_columns(lanes, merged_rows), share.count);
    const u64 tiles = divide_up(share.count, width);
    const u64 round_trips = divide_up(problem.rows, merged_rows * depth * request.variant.unroll);
    const bool cover = request.config.grid.rule == Grid::Rule::cover;
    const u64 blocks = blocks_for(request, cover ? tiles : tiles * greater<u64>(round_trips, 1));
    launch.grid.x = static_cast<u32>(lesser(blocks, tiles));
    const u64 workers = lesser<u64>(blocks / launch.grid.x, request.device.max_grid.y - width);
    if (workers > 1) {
      const u64 slice = greater<u64>(
          1, request.threads / divide_up(workers, column_polls(request.problem.traits.state_bytes)));
      args.collectors = static_cast<u32>(divide_up(width, slice));
      args.zeroed =
          take_zeroed(request, plan, tiles * workers * width * slot_words(problem.traits.state_bytes));
    }
    launch.grid.y = static_cast<u32>(workers) + args.collectors;
    add_launch(request, plan, launch, tiles * round_trips);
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
