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

}  // namespace detail

// Enqueues the reduction on `stream` and returns. `output` is device memory for one Result<Op, T> an output.
// `Configs` comes from a generated header; a call that none of its rows takes gets the built-in default.
template <class Configs = Defaults, class Op, Layout L, class T, class Output>
cudaError_t reduce(const Op& op, const Input<L, T>& input, Output* output, Workspace& workspace,
                   cudaStream_t stream = nullptr) {
  detail::check_output_type<Op, T, Output>();
  detail::Call call{detail::kernel_table<detail::ReduceKernels<Configs, L, Op, T>>(),
                    &op,
                    detail::problem_of<Op>(input),
                    {input.data, input.offsets, output, nullptr, nullptr},
                    workspace,
                    stream};
  REDTUNE_TRY(detail::check_call(call.problem, call.buffers, alignof(Output)));
  if (output_count(call.problem) == 0) return cudaSuccess;
  return detail::run_call<Configs, L, Op, T, detail::Entry::device>(
      call, call.problem, [&](const DeviceLimits& device) { return default_config(call.problem, device); });
}

}  // namespace redtune
