// An Entry as a template. scripts/measure/measure_header.py compiles the instances that a report needs.
#pragma once

#include "bench/header/entry.hpp"
#include "redtune/reduce.cuh"

namespace redtune::bench {

inline Workspace workspace;

template <Layout L, class T>
Input<L, T> input_of(const Problem& problem, const View& view, const Buffers& buffers) {
  const auto* data = static_cast<const T*>(buffers.input);
  if constexpr (L == Layout::tensor) {
    return tensor(data, view.shape, view.strides, view.axes);
  } else {
    const void* offsets = L == Layout::segments ? buffers.offsets : nullptr;
    return {data,    problem.rows,         problem.columns,         problem.pitch,
            offsets, problem.offset_bytes, problem.promised_longest};
  }
}

template <class Configs, Layout L, class Op, class T>
cudaError_t entry(bool use_header, const Problem& problem, const View& view, const Buffers& buffers,
                  cudaStream_t stream) {
  const Input<L, T> input = input_of<L, T>(problem, view, buffers);
  auto* output = static_cast<Result<Op, T>*>(buffers.output);
  return use_header ? reduce<Configs>(Op{}, input, output, workspace, stream)
                    : reduce(Op{}, input, output, workspace, stream);
}

}  // namespace redtune::bench
