// The library: redtune::reduce. docs/library.md describes it.
#pragma once

#include "redtune/call.hpp"
#include "redtune/kernel.cuh"

namespace redtune {
namespace detail {

// The kernels apply `Applied`, which is `Op` or a wrapper of it.
template <class Configs, Layout L, class Op, class T, Entry E = Entry::device, class Applied = Op>
struct ReduceKernels {
  static constexpr bool needs(Variant variant, Stage stage) {
    return is_needed<Configs, L, Op, T, E>(variant, stage);
  }

  template <Variant V, Stage S>
  static const void* kernel() {
    return reinterpret_cast<const void*>(&reduce_kernel<V, S, Applied, T>);
  }
};

template <class Table, Layout L, class Op, class T>
Selector device_selector(Gpu& gpu, const Problem& problem) {
  Query query{problem, gpu.name};
  query.default_uses_promise = promised_lanes(problem, gpu.limits) != 0;
  return {gpu,
          kernel_table<ReduceKernels<Table, L, Op, T>>(),
          matching_row<Table, L, Op, T, Entry::device>,
          query,
          problem,
          default_config(problem, gpu.limits)};
}

}  // namespace detail

// Enqueues the reduction on `stream` and returns. `output` is device memory for one Result<Op, T> an output.
// `Configs` comes from a generated header; a call that none of its rows takes gets the built-in default.
// `Table` is never given: it makes this function private to a file that has a table of its own.
template <class Configs = Defaults, class Op, Layout L, class T, class Output,
          class Table = detail::TableOf<Configs>>
cudaError_t reduce(const Op& op, const Input<L, T>& input, Output* output, Workspace& workspace,
                   cudaStream_t stream = nullptr) {
  detail::check_output_type<Op, T, Output>();
  const Problem problem = detail::problem_of<Op>(input);
  const Buffers buffers{input.data, input.offsets, output, nullptr, nullptr};
  REDTUNE_TRY(detail::check_call(problem, buffers, alignof(Output)));
  if (output_count(problem) == 0) return cudaSuccess;
  detail::Gpu* gpu = nullptr;
  REDTUNE_TRY(detail::Gpu::current(gpu));
  return detail::run_call(detail::device_selector<Table, L, Op, T>(*gpu, problem), &op, buffers, workspace,
                          stream);
}

}  // namespace redtune
