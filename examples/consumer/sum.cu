// Sums an array: with tuned configs if the build made a header, and else with the library's defaults.
#include <cstdio>
#include <cstdlib>
#include <redtune/reduce.cuh>
#include <vector>

#if __has_include("tuned.hpp")
#include "tuned.hpp"
#endif

namespace {

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "sum: %s\n", cudaGetErrorString(error));
  std::exit(3);
}

}  // namespace

int main() {
  const std::vector<float> halves(1 << 24, 0.5F);
  float* input = nullptr;
  float* output = nullptr;
  check(cudaMalloc(&input, halves.size() * sizeof(float)));
  check(cudaMalloc(&output, sizeof(float)));
  check(cudaMemcpy(input, halves.data(), halves.size() * sizeof(float), cudaMemcpyHostToDevice));

  redtune::Workspace workspace;
  const auto array = redtune::whole(input, halves.size());
#if __has_include("tuned.hpp")
  check(redtune::reduce<tuned::Configs>(redtune::Sum{}, array, output, workspace, cudaStreamLegacy));
#else
  check(redtune::reduce(redtune::Sum{}, array, output, workspace, cudaStreamLegacy));
#endif

  float sum = 0;
  check(cudaMemcpy(&sum, output, sizeof sum, cudaMemcpyDeviceToHost));
  std::printf("%.0f\n", sum);
  return 0;
}
