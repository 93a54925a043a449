// The library's call for many separate arrays. docs/host-data.md describes it.
#pragma once

#include "redtune/batch/groups.hpp"
#include "redtune/batch/kernel.cuh"
#include "redtune/call.hpp"

namespace redtune {
namespace detail {

template <class Configs, class Op, class T>
struct BatchKernels {
  static constexpr bool needs(Variant variant, Stage stage) {
    return is_needed<Configs, Layout::whole, Op, T, Entry::batch>(variant, stage);
  }

  template <Variant V, Stage>
  static const void* kernel() {
    static_assert(serves_batches(variant_row<V>), "a row for a batch names a variant that takes none");
    return reinterpret_cast<const void*>(&batch_kernel<V, Op, T>);
  }
};

}  // namespace detail

// Enqueues the reduction of `count` device arrays of any lengths, each made by `whole(data, length)`, and
// returns. The list itself is on the host, and is read at once. `output` is device memory for a result each.
template <class Configs = Defaults, class Op, class T, class Output>
cudaError_t reduce_batch(const Op& op, const Input<Layout::whole, T>* arrays, u64 count, Output* output,
                         Workspace& workspace, cudaStream_t stream = nullptr) {
  detail::check_output_type<Op, T, Output>();
  if (count > 0 && arrays == nullptr) return cudaErrorInvalidValue;
  std::vector<ArrayEntry> batch;
  Problem shape;
  shape.rows = count;
  for (u64 i = 0; i < count; ++i) {
    const Problem problem = detail::problem_of<Op>(arrays[i]);
    const Buffers buffers{arrays[i].data, nullptr, output};
    REDTUNE_TRY(detail::check_call(problem, buffers, alignof(Output)));
    if (problem.rows != 1) return cudaErrorInvalidValue;
    batch.push_back({arrays[i].data, problem.columns});
    shape.columns = greater(shape.columns, problem.columns);
  }
  for (const BatchGroup& group : group_arrays(batch)) {
    const std::vector<char> parameter = group.parameter(batch, &op, sizeof op);
    detail::Call call{detail::kernel_table<detail::BatchKernels<Configs, Op, T>>(),
                      parameter.data(),
                      group.problem(traits_of<Bound<Op, T>, T>()),
                      {nullptr, nullptr, output + group.first},
                      workspace,
                      stream};
    const auto fallback = [&](const DeviceLimits& /*device*/) { return default_batch_config(call.problem); };
    REDTUNE_TRY(
        (detail::run_call<Configs, Layout::whole, Op, T, detail::Entry::batch>(call, shape, fallback)));
  }
  return cudaSuccess;
}

}  // namespace redtune
