// An Entry as a template. scripts/measure_header.py compiles the instances that a report needs.
#pragma once

#include "bench/header/entry.hpp"
#include "redtune/reduce.cuh"

namespace redtune::bench {

inline Workspace workspace;

template <class Configs, Layout L, class Op, class T>
cudaError_t entry(bool use_header, const Problem& problem, const Buffers& buffers, cudaStream_t stream) {
  const Input<L, T> input{static_cast<const T*>(buffers.input),
                          problem.rows,
                          problem.columns,
                          problem.pitch,
                          L == Layout::segments ? buffers.offsets : nullptr,
                          problem.offset_bytes,
                          problem.promised_longest};
  auto* output = static_cast<Result<Op, T>*>(buffers.output);
  return use_header ? reduce<Configs>(Op{}, input, output, workspace, stream)
                    : reduce(Op{}, input, output, workspace, stream);
}

}  // namespace redtune::bench
