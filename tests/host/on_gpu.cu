#include "tests/host/instances.cuh"

namespace redtune::test {

struct RealLauncher {
  template <class Parameter>
  static void expect() {}
};

const Backend& backend() {
  static const Backend gpu{"Gpu", 200000, 12, make_calls<RealLauncher>()};
  return gpu;
}

cudaError_t find_last_above(float threshold, const float* input, u64 count, i64* output,
                            Workspace& workspace) {
  return last_above<RealLauncher>(threshold, input, count, output, workspace);
}

}  // namespace redtune::test
