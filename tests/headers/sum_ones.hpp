// Sums ones through each of the library's calls, with the `tuned::Configs` of the file that includes this.
#pragma once

#include <gtest/gtest.h>

#include "tests/host/lazy_runtime.hpp"
#include "tests/kernels/simt.hpp"
// The emulator's CUDA comes first.
#include "redtune/batch.cuh"
#include "redtune/host.cuh"

namespace redtune::test {

// Returns the threads in a block of reduce, reduce_to_host, reduce_from_host and reduce_batch.
static std::vector<u32> blocks_of_each_call() {
  const std::vector<float> ones(1000, 1);
  const auto input = whole(ones.data(), ones.size());
  Workspace workspace;
  std::vector<u32> blocks;
  float sum = 0;
  const auto note = [&](cudaError_t status) {
    EXPECT_EQ(status, cudaSuccess);
    EXPECT_EQ(cudaStreamSynchronize(nullptr), cudaSuccess);
    EXPECT_EQ(std::exchange(sum, 0), 1000);
    blocks.push_back(LazyRuntime::launches.back().block.x);
  };
  LazyRuntime::expect<Sum>();
  note(reduce<tuned::Configs>(Sum{}, input, &sum, workspace));
  note(reduce_to_host<tuned::Configs>(Sum{}, input, &sum, workspace));
  LazyRuntime::expect<Unfinished<Sum, float>>();
  note(reduce_from_host<tuned::Configs>(Sum{}, input, &sum, workspace));
  LazyRuntime::expect<Batched<Sum>>();
  note(reduce_batch<tuned::Configs>(Sum{}, &input, 1, &sum, workspace));
  return blocks;
}

}  // namespace redtune::test
