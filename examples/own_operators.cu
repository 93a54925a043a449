// The operators in operators/, through the library.
#include <cmath>
#include <cstdio>
#include <redtune/reduce.cuh>
#include <vector>

#include "check.hpp"
#include "operators/count_equal.hpp"
#include "operators/histogram4.hpp"
#include "operators/log_sum_exp.hpp"

// `layout` makes the input from the elements' address on the device.
template <class Op, class T, class MakeLayout>
auto reduce_copy(Op op, const std::vector<T>& elements, size_t outputs, MakeLayout layout) {
  using Result = redtune::Result<Op, T>;
  std::vector<Result> results(outputs);
  T* input = nullptr;
  Result* output = nullptr;
  check(cudaMalloc(&input, elements.size() * sizeof(T)));
  check(cudaMalloc(&output, outputs * sizeof(Result)));
  check(cudaMemcpy(input, elements.data(), elements.size() * sizeof(T), cudaMemcpyHostToDevice));
  redtune::Workspace workspace;
  check(redtune::reduce(op, layout(input), output, workspace));
  check(cudaMemcpy(results.data(), output, outputs * sizeof(Result), cudaMemcpyDeviceToHost));
  check(cudaFree(input));
  check(cudaFree(output));
  return results;
}

int main() {
  std::vector<unsigned char> pixels(200 * 100);
  for (size_t i = 0; i < pixels.size(); ++i) pixels[i] = i % 200;
  const auto whole = [&](const unsigned char* input) { return redtune::whole(input, pixels.size()); };
  const auto sevens = reduce_copy(CountEqual<unsigned char>{7}, pixels, 1, whole)[0];
  const auto counts = reduce_copy(Histogram4{}, pixels, 1, whole)[0];

  const std::vector<float> logits(2 * 500, 1000.0F);
  const auto sums =
      reduce_copy(LogSumExp{}, logits, 2, [](const float* input) { return redtune::rows(input, 2, 500); });

  std::printf("%lu sevens, %lu bright pixels, log-sum-exp %g\n", sevens, counts.level[3], sums[1]);
  const bool right = sevens == 100 && counts.level[0] == 6400 && counts.level[3] == 800 &&
                     std::abs(sums[1] - (1000 + std::log(500.0))) < 1e-3;
  return right ? 0 : 1;
}
