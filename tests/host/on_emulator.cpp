#include "tests/host/lazy_runtime.hpp"
#include "tests/kernels/simt.hpp"
// The emulator's CUDA comes first.
#include "tests/host/instances.cuh"

namespace redtune::test {

const Backend& backend() {
  static const Backend emulator{"Emulator", 3000, 8, make_calls<LazyRuntime>()};
  return emulator;
}

cudaError_t find_last_above(float threshold, const float* input, u64 count, i64* output,
                            Workspace& workspace) {
  return last_above<LazyRuntime>(threshold, input, count, output, workspace);
}

}  // namespace redtune::test
