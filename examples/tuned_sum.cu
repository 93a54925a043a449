// Sums 16Mi floats with a generated header, and prints the time beside the one that the header records.
//
//   redtune tune --op sum --type f32 --shape 16Mi --header tuned.hpp
//   nvcc -std=c++17 -arch=native -I kernels -I . examples/tuned_sum.cu
#include <cstdio>
#include <random>
#include <redtune/reduce.cuh>
#include <string_view>
#include <vector>

#include "cold_timer.cuh"

#ifdef REDTUNE_EXAMPLE_HEADER
#include REDTUNE_EXAMPLE_HEADER
#else
#include "tuned.hpp"
#endif

constexpr size_t count = size_t{1} << 24;

// The header is plain data.
void print_recorded_time(std::string_view gpu) {
  for (const redtune::TunedRow& row : tuned::Configs::rows) {
    const bool is_sum = row.layout == redtune::Layout::whole && std::string_view(row.op) == "sum" &&
                        row.type == redtune::Type::f32;
    if (is_sum && row.gpu == gpu && row.rows.min <= 1 && row.columns.min <= count &&
        count <= row.columns.max) {
      std::printf("header:   %.2f us, %s\n", row.time_us, row.origin);
      return;
    }
  }
  std::printf("header:   no row for this GPU and size, so the built-in default ran\n");
}

int main() {
  cudaDeviceProp gpu{};
  check(cudaGetDeviceProperties(&gpu, 0));

  // With random signs the sum is exact in any order, so a single lost element would show.
  std::vector<float> values(count);
  std::mt19937 random;
  double expected = 0;
  for (float& value : values) {
    value = random() % 2 == 0 ? 1.0F : -1.0F;
    expected += value;
  }
  float* input = nullptr;
  float* output = nullptr;
  check(cudaMalloc(&input, count * sizeof(float)));
  check(cudaMalloc(&output, sizeof(float)));
  check(cudaMemcpy(input, values.data(), count * sizeof(float), cudaMemcpyHostToDevice));

  redtune::Workspace workspace;
  const double time_us = cold_time_us(gpu, [&] {
    check(redtune::reduce<tuned::Configs>(redtune::Sum{}, redtune::whole(input, count), output, workspace));
  });

  float sum = 0;
  check(cudaMemcpy(&sum, output, sizeof(float), cudaMemcpyDeviceToHost));
  check(cudaFree(input));
  check(cudaFree(output));
  std::printf("sum:      %.0f (expected %.0f)\nthis run: %.2f us on %s\n", sum, expected, time_us, gpu.name);
  print_recorded_time(gpu.name);
  return sum == expected ? 0 : 1;
}
