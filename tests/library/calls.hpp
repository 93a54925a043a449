// Calls of redtune::reduce, with their types erased so that nvcc compiles each kernel once.
#pragma once

#include <string>
#include <vector>

#include "redtune/view.hpp"
#include "redtune/workspace.hpp"

namespace redtune::test {

using Reduce = cudaError_t (*)(const Problem&, const Buffers&, Workspace&, cudaStream_t);

enum class Tuning { defaults, table };

struct Call {
  std::string op;
  Type type;
  Tuning tuning;
  Reduce reduce;
};

// Every operator and every type is among them, though not every pair.
const std::vector<Call>& compiled_calls();

// The sum or the argmax of floats.
cudaError_t reduce_view(const std::string& op, const View& view, const Buffers& buffers,
                        Workspace& workspace);

// The newest architecture, of those that the calls were compiled for, that this one can run.
u32 compiled_architecture(u32 architecture);

// A user's own operator, with a value of its own: the last index whose element is above `threshold`.
cudaError_t find_last_above(float threshold, const float* input, u64 count, i64* output,
                            Workspace& workspace);

// Counts the elements with an operator that takes many registers.
cudaError_t count_greedily(const float* input, u64 count, i64* output, Workspace& workspace);
const void* greedy_kernel();

}  // namespace redtune::test
