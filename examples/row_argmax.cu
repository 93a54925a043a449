// The highest element of each row, with the built-in defaults.
#include <cstdio>
#include <redtune/reduce.cuh>

#include "check.hpp"

int main() {
  constexpr int rows = 2;
  constexpr int columns = 4;
  const float scores[rows][columns] = {{1, 7, 7, 2}, {-3, -9, -5, -1}};
  redtune::Result<redtune::ArgMax, float> best[rows];

  float* input = nullptr;
  redtune::Result<redtune::ArgMax, float>* output = nullptr;
  check(cudaMalloc(&input, sizeof(scores)));
  check(cudaMalloc(&output, sizeof(best)));
  check(cudaMemcpy(input, scores, sizeof(scores), cudaMemcpyHostToDevice));

  redtune::Workspace workspace;
  check(redtune::reduce(redtune::ArgMax{}, redtune::rows(input, rows, columns), output, workspace));

  check(cudaMemcpy(best, output, sizeof(best), cudaMemcpyDeviceToHost));
  check(cudaFree(input));
  check(cudaFree(output));
  for (const auto& row : best) std::printf("%g at %lld\n", row.value, static_cast<long long>(row.index));
  return best[0].index == 1 && best[1].index == 3 ? 0 : 1;
}
