// Enqueues a plan. The library and the tuner's harness both launch through this.
#pragma once

#include <cuda_runtime_api.h>

#include <vector>

#include "redtune/device.hpp"
#include "redtune/plan/types.hpp"

namespace redtune {

// Streams beside the caller's, which start after its earlier work and end before its later work.
class SideStreams {
 public:
  SideStreams() = default;
  SideStreams(const SideStreams&) = delete;
  SideStreams& operator=(const SideStreams&) = delete;
  ~SideStreams() {
    for (cudaStream_t stream : streams_) cudaStreamDestroy(stream);
    if (event_ != nullptr) cudaEventDestroy(event_);
  }

  // `count` includes the caller's stream.
  cudaError_t reserve(u32 count) {
    if (count > 1 && event_ == nullptr)
      REDTUNE_TRY(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming));
    while (streams_.size() + 1 < count) {
      cudaStream_t stream = nullptr;
      REDTUNE_TRY(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
      streams_.push_back(stream);
    }
    return cudaSuccess;
  }

  cudaError_t fork(cudaStream_t caller, u32 count) {
    if (count <= 1) return cudaSuccess;
    REDTUNE_TRY(reserve(count));
    REDTUNE_TRY(cudaEventRecord(event_, caller));
    for (u32 i = 1; i < count; ++i) REDTUNE_TRY(cudaStreamWaitEvent(at(caller, i), event_));
    return cudaSuccess;
  }

  // One event serves, since a wait holds on to the record that came before it.
  cudaError_t join(cudaStream_t caller, u32 count) {
    for (u32 i = 1; i < count; ++i) {
      REDTUNE_TRY(cudaEventRecord(event_, at(caller, i)));
      REDTUNE_TRY(cudaStreamWaitEvent(caller, event_));
    }
    return cudaSuccess;
  }

  cudaStream_t at(cudaStream_t caller, u32 index) const { return index == 0 ? caller : streams_[index - 1]; }

 private:
  std::vector<cudaStream_t> streams_;
  cudaEvent_t event_ = nullptr;
};

inline cudaError_t launch_kernel(const void* function, const Launch& launch, void** parameters,
                                 cudaStream_t stream) {
  cudaLaunchAttribute attribute{};
  if (launch.cooperative) {
    attribute.id = cudaLaunchAttributeCooperative;
    attribute.val.cooperative = 1;
  } else {
    attribute.id = cudaLaunchAttributeClusterDimension;
    attribute.val.clusterDim = {launch.cluster_blocks, 1, 1};
  }
  cudaLaunchConfig_t config{};
  config.gridDim = {launch.grid.x, launch.grid.y, launch.grid.z};
  config.blockDim = {launch.block.x, launch.block.y, launch.block.z};
  config.dynamicSmemBytes = launch.shared_bytes;
  config.stream = stream;
  config.attrs = &attribute;
  config.numAttrs = launch.cooperative || launch.cluster_blocks > 0 ? 1 : 0;
  return cudaLaunchKernelExC(&config, function, parameters);
}

// `op` points to the operator that the kernels were instantiated for.
inline cudaError_t enqueue(const Plan& plan, const Kernels& kernels, const void* op, SideStreams& side,
                           cudaStream_t stream) {
  const auto launch_stage = [&](Stage stage, const void* function) {
    for (const Launch& launch : plan.launches) {
      if (launch.stage != stage) continue;
      void* parameters[] = {const_cast<TensorArgs*>(&launch.args), const_cast<void*>(op)};  // Only read.
      REDTUNE_TRY(launch_kernel(function, launch, parameters, side.at(stream, launch.stream)));
    }
    return cudaSuccess;
  };
  REDTUNE_TRY(side.fork(stream, plan.streams));
  const cudaError_t launched = launch_stage(Stage::main, kernels.main);
  REDTUNE_TRY(side.join(stream, plan.streams));  // Even after a failure, so that a capture can end.
  REDTUNE_TRY(launched);
  return launch_stage(Stage::partials, kernels.partials);
}

}  // namespace redtune
