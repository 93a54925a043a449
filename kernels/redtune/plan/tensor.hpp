// Plans for tensors.
#pragma once

#include <algorithm>

#include "redtune/plan/common.hpp"

namespace redtune::detail {

// How a variant's threads read a tensor: its dimensions counted in loads, and cut into batches.
class TensorReads {
 public:
  TensorReads(const VariantInfo& variant, const Problem& problem)
      : tensor_(problem.tensor),
        innermost_is_reduced_(reduces_innermost(problem.tensor)),
        element_bytes_(problem.traits.element_bytes),
        owned_(thread_outputs(variant.load, element_bytes_, problem.traits.state_bytes)),
        load_elements_(variant.load == Load::tensor_runs ? pack_elements(element_bytes_) : owned_) {
    if (tensor_.count == tensor_.kept) tensor_.at[tensor_.count++] = {1, 0, 1};
    if (variant.load != Load::tensor_scalars) take_vectors(variant.load == Load::tensor_runs, problem);
    if (refusal_ == nullptr) choose_batch_dimension(variant.unroll);
  }

  // Null if the variant takes the tensor.
  const char* refusal() const { return refusal_; }

  u32 load_bytes() const { return load_elements_ * element_bytes_; }
  u32 owned() const { return owned_; }
  u64 outputs() const { return product(0, tensor_.kept); }  // Neighbours that a thread owns count as one.
  u64 batches() const { return product(tensor_.kept, tensor_.count); }

  // How many threads can load neighbouring addresses: within one output, and across outputs.
  u64 inner_batches() const { return innermost_is_reduced_ ? tensor_.at[tensor_.kept].extent : 1; }
  u64 inner_outputs() const { return tensor_.kept > 0 ? tensor_.at[0].extent : 1; }

  void describe(TensorArgs& args) const {
    for (u32 i = 0; i < tensor_.count; ++i) {
      const Dimension& dimension = tensor_.at[i];
      args.digits[i] = {dimension.extent, ~u64{0} / dimension.extent, dimension.stride * element_bytes_,
                        dimension.place_step};
    }
    const Digit& along = args.digits[batch_dimension_];
    args.kept_digits = tensor_.kept;
    args.digit_count = tensor_.count;
    args.batches = batches();
    args.batch_digit = batch_dimension_;
    args.batch_loads = static_cast<u32>(divide_up(batch_extent_, along.extent));
    args.full_batches = batch_extent_ - (args.batch_loads - 1) * along.extent;
    args.load_stride_bytes = along.stride_bytes * static_cast<i64>(along.extent);
    args.load_index_step = along.place_step * along.extent;
  }

 private:
  // A Tensor with room for one more dimension, which a view that reduces no axis needs.
  struct Dimensions {
    explicit Dimensions(const Tensor& tensor) : kept(tensor.kept), count(tensor.count) {
      std::copy_n(tensor.at, count, at);
    }
    u32 kept;
    u32 count;
    Dimension at[max_dimensions + 1];
  };

  u64 product(u32 first, u32 end) const {
    u64 result = 1;
    for (u32 i = first; i < end; ++i) result *= tensor_.at[i].extent;
    return result;
  }

  // Counts the contiguous dimension in vectors, or refuses a tensor that cannot be read by them.
  void take_vectors(bool reduced, const Problem& problem) {
    Dimension& inner = tensor_.at[reduced ? tensor_.kept : 0];
    bool aligned = problem.misalignment_bytes % load_bytes() == 0 && inner.extent % load_elements_ == 0;
    for (u32 i = 0; i < tensor_.count; ++i)
      aligned = aligned && (&tensor_.at[i] == &inner || tensor_.at[i].stride % load_elements_ == 0);
    if (reduced && (inner.stride != 1 || inner.place_step != 1)) {
      refusal_ = "needs the last reduced axis to be contiguous";
    } else if (!reduced && (tensor_.kept == 0 || inner.stride != 1)) {
      refusal_ = "needs a kept axis to be contiguous";
    } else if (!aligned) {
      refusal_ = "needs every contiguous run to be whole, aligned vectors";
    } else {
      inner = {inner.extent / load_elements_, load_elements_, inner.place_step * load_elements_};
    }
  }

  // Picks the reduced dimension that fills a batch best. The innermost counts for less if batching it would
  // leave too few neighbouring threads to coalesce.
  void choose_batch_dimension(u32 unroll) {
    u64 best = 0;
    for (u32 i = tensor_.kept; i < tensor_.count; ++i) {
      const u64 extent = tensor_.at[i].extent;
      const u64 batches = divide_up(extent, unroll);
      const bool scatters = i == tensor_.kept && innermost_is_reduced_ && batches * load_bytes() < 128;
      const u64 fill = extent * 16 / batches / (scatters ? 3 : 1);
      if (fill < best) continue;
      best = fill;
      batch_dimension_ = i;
    }
    batch_extent_ = tensor_.at[batch_dimension_].extent;
    tensor_.at[batch_dimension_].extent = divide_up(batch_extent_, unroll);
  }

  Dimensions tensor_;
  bool innermost_is_reduced_;
  u32 element_bytes_;
  u32 owned_;
  u32 load_elements_;
  const char* refusal_ = nullptr;
  u32 batch_dimension_ = 0;
  u64 batch_extent_ = 1;
};

// grid.x runs over tiles of outputs, and grid.y shares out the batches.
inline Plan plan_tensor(const Request& request) {
  const TensorReads reads(request.variant, request.problem);
  if (reads.refusal() != nullptr) return refuse(reads.refusal());
  const u32 width = request.config.block.x;
  const auto lanes = static_cast<u32>(lesser<u64>(reads.inner_batches(), width));
  const u32 tile_outputs = width / lanes;
  const u64 round_trips = divide_up(reads.batches(), u64{lanes} * (request.threads / width));
  Plan plan;
  for_each_share(request, reads.outputs(), tile_outputs, plan, [&](Share share) {
    Launch launch = main_launch(request, share.stream);
    TensorArgs& args = launch.args;
    reads.describe(args);
    args.length = request.problem.columns;
    args.first_output = share.first;
    args.end_output = share.first + share.count;
    args.lanes = lanes;
    const u64 tiles = divide_up(share.count, tile_outputs);
    const u64 blocks =
        blocks_for(request, request.config.grid.rule == Grid::Rule::cover ? tiles : tiles * round_trips);
    launch.grid.x = static_cast<u32>(lesser(blocks, tiles));
    launch.grid.y = static_cast<u32>(lesser<u64>(blocks / launch.grid.x, request.device.max_grid.y));
    if (launch.grid.y > 1) {
      const u64 slots = tiles * (launch.grid.y - 1) * tile_outputs * reads.owned();
      args.zeroed = take_zeroed(request, plan, slots * slot_words(request.problem.traits.state_bytes));
    }
    add_launch(request, plan, launch, tiles * round_trips);
  });
  return plan;
}

}  // namespace redtune::detail
