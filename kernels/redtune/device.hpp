// Reads the limits that plans are checked against from the CUDA runtime.
#pragma once

#include <cuda_runtime_api.h>

#include "redtune/problem.hpp"

// NOLINTNEXTLINE(*-macro-usage)
#define REDTUNE_TRY(call)                                                           \
  do {                                                                              \
    if (const cudaError_t status_ = (call); status_ != cudaSuccess) return status_; \
  } while (false)

namespace redtune {

inline DeviceLimits limits_of(const cudaDeviceProp& properties) {
  const auto count = [](auto value) { return static_cast<u32>(value); };
  const auto extent = [&](const int* sizes) {
    return Dim3{count(sizes[0]), count(sizes[1]), count(sizes[2])};
  };
  DeviceLimits limits;
  limits.architecture = count(properties.major * 10 + properties.minor);
  limits.multiprocessors = count(properties.multiProcessorCount);
  limits.max_block_threads = count(properties.maxThreadsPerBlock);
  limits.max_block = extent(properties.maxThreadsDim);
  limits.max_grid = extent(properties.maxGridSize);
  limits.max_block_shared_bytes = count(properties.sharedMemPerBlockOptin);
  limits.reserved_block_shared_bytes = count(properties.reservedSharedMemPerBlock);
  limits.multiprocessor_threads = count(properties.maxThreadsPerMultiProcessor);
  limits.multiprocessor_blocks = count(properties.maxBlocksPerMultiProcessor);
  limits.multiprocessor_registers = count(properties.regsPerMultiprocessor);
  limits.multiprocessor_shared_bytes = count(properties.sharedMemPerMultiprocessor);
  limits.cooperative_launch = properties.cooperativeLaunch != 0;
  limits.cluster_launch = properties.clusterLaunch != 0;
  return limits;
}

// A variant's two stages, as cudaLaunchKernel takes them. `partials` is null where no plan uses it.
struct Kernels {
  const void* main = nullptr;
  const void* partials = nullptr;
  KernelLimits limits;
  u32 architecture = 0;  // What the code was compiled for, which may be older than the GPU.
};

// Loads the kernels, fills in their limits, and opts them into all the shared memory that the GPU has.
inline cudaError_t open_kernels(Kernels& kernels, const DeviceLimits& device) {
  for (const void* function : {kernels.main, kernels.partials}) {
    if (function == nullptr) continue;
    cudaFuncAttributes attributes{};
    REDTUNE_TRY(cudaFuncGetAttributes(&attributes, function));
    const auto static_bytes = static_cast<u32>(attributes.sharedSizeBytes);
    REDTUNE_TRY(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                     static_cast<int>(device.max_block_shared_bytes - static_bytes)));
    KernelLimits& limits = kernels.limits;
    if (function == kernels.main) limits.registers = static_cast<u32>(attributes.numRegs);
    limits.static_shared_bytes = greater(limits.static_shared_bytes, static_bytes);
    limits.max_block_threads =
        lesser(limits.max_block_threads, static_cast<u32>(attributes.maxThreadsPerBlock));
    kernels.architecture = static_cast<u32>(attributes.ptxVersion);
  }
  return cudaSuccess;
}

}  // namespace redtune
