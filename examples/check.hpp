#pragma once

#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstdlib>

// Ends the program after a failed CUDA call: with 3 if there is no GPU to use, else with 1.
inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  int gpus = 0;
  std::exit(cudaGetDeviceCount(&gpus) == cudaSuccess ? 1 : 3);
}
