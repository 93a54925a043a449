// The calls for host data and batches, with their types erased. A backend compiles them for the GPU or for
// the emulator.
#pragma once

#include <vector>

#include "redtune/batch/table.hpp"
#include "redtune/workspace.hpp"

namespace redtune::test {

struct Calls {
  const char* op;
  Type type;
  // Where `streams` or `chunk_bytes` is 0, it is the default.
  cudaError_t (*from_host)(const Problem&, const Buffers&, Workspace&, u32 streams, u32 chunk_bytes);
  cudaError_t (*to_host)(const Problem&, const Buffers&, Workspace&);  // For whole arrays and rows.
  cudaError_t (*batch)(const std::vector<ArrayEntry>&, void* output, Workspace&);
};

struct Backend {
  const char* name;
  u64 max_elements;
  u64 cases;  // For each operator and layout.
  std::vector<Calls> calls;
};

const Backend& backend();

// As a generated header has it. The tests write the GPU's name here.
inline char gpu_name[256];

// A user's own operator, with a value of its own and indices: the last index above `threshold`.
cudaError_t find_last_above(float threshold, const float* input, u64 count, i64* output,
                            Workspace& workspace);

}  // namespace redtune::test
