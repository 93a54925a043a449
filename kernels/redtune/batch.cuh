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

// Checks the arrays and lists them. `query` gets their number and lengths.
template <class Op, class T>
cudaError_t list_arrays(const Input<Layout::whole, T>* arrays, u64 count, std::vector<ArrayEntry>& batch,
                        Query& query) {
  if (count > 0 && arrays == nullptr) return cudaErrorInvalidValue;
  u64 elements = 0;
  for (u64 i = 0; i < count; ++i) {
    const Problem problem = problem_of<Op>(arrays[i]);
    REDTUNE_TRY(check_input(problem, {arrays[i].data}));
    if (problem.rows != 1) return cudaErrorInvalidValue;
    batch.push_back({arrays[i].data, problem.columns});
    query.problem.columns = greater(query.problem.columns, problem.columns);
    elements += problem.columns;
  }
  query.problem.rows = count;
  query.mean_length = elements / greater<u64>(count, 1);
  return cudaSuccess;
}

template <class Table, class Op, class T>
Selector batch_selector(Gpu& gpu, Query query, const Problem& group) {
  query.gpu = gpu.name;
  return {gpu,
          kernel_table<BatchKernels<Table, Op, T>>(),
          matching_row<Table, Layout::whole, Op, T, Entry::batch>,
          query,
          group,
          default_batch_config(group)};
}

}  // namespace detail

// Enqueues the reduction of `count` device arrays of any lengths, each made by `whole(data, length)`, and
// returns. The list itself is on the host, and is read at once. `output` is device memory for a result each.
template <class Configs = Defaults, class Op, class T, class Output, class Table = detail::TableOf<Configs>>
cudaError_t reduce_batch(const Op& op, const Input<Layout::whole, T>* arrays, u64 count, Output* output,
                         Workspace& workspace, cudaStream_t stream = nullptr) {
  detail::check_output_type<Op, T, Output>();
  std::vector<ArrayEntry> batch;
  detail::Query query;
  REDTUNE_TRY(detail::list_arrays<Op>(arrays, count, batch, query));
  REDTUNE_TRY(detail::check_pointer(output, count > 0, alignof(Output)));
  const auto run_group = [&](const Problem& group, const void* parameter, void* results) {
    detail::Gpu* gpu = nullptr;
    REDTUNE_TRY(detail::Gpu::current(gpu));
    return detail::run_call(detail::batch_selector<Table, Op, T>(*gpu, query, group), parameter,
                            {nullptr, nullptr, results}, workspace, stream);
  };
  return for_each_group(batch, traits_of<Bound<Op, T>, T>(), &op, sizeof op, output, run_group);
}

}  // namespace redtune
