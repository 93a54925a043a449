// The streams and buffers that host data passes through. A workspace keeps them between calls.
#pragma once

#include <array>
#include <deque>

#include "redtune/workspace.hpp"

namespace redtune::detail {

// Memory that only grows, and loses its contents when it does.
template <cudaError_t (*Allocate)(void**, size_t), cudaError_t (*Free)(void*)>
class GrowingMemory {
 public:
  cudaError_t reserve(u64 bytes) {
    if (bytes <= bytes_) return cudaSuccess;
    const RelaxedCapture relaxed;
    memory_.reset();
    bytes_ = 0;
    void* memory = nullptr;
    REDTUNE_TRY(Allocate(&memory, bytes));
    memory_.reset(static_cast<char*>(memory));
    bytes_ = bytes;
    return cudaSuccess;
  }

  char* data() const { return memory_.get(); }

 private:
  struct Release {
    void operator()(char* memory) const {
      const RelaxedCapture relaxed;
      Free(memory);
    }
  };

  std::unique_ptr<char, Release> memory_;
  u64 bytes_ = 0;
};

using PinnedMemory = GrowingMemory<cudaMallocHost, cudaFreeHost>;  // Kernels can address it too.

// One stream of the host pipeline, with double buffers, so that a host thread fills
// one while the GPU works on the other.
class StagingStream {
 public:
  struct Slot {
    PinnedMemory pinned;
    GrowingMemory<cudaMalloc, cudaFree> device;
    cudaEvent_t done = nullptr;
  };

  cudaStream_t stream = nullptr;
  std::array<Slot, 2> slots;
  Arena arena;

  StagingStream() = default;
  StagingStream(const StagingStream&) = delete;
  StagingStream& operator=(const StagingStream&) = delete;
  ~StagingStream() {
    for (const Slot& slot : slots) {
      if (slot.done != nullptr) cudaEventDestroy(slot.done);
    }
    if (stream != nullptr) cudaStreamDestroy(stream);
  }

  cudaError_t open(u64 pinned_bytes, u64 device_bytes) {
    if (stream == nullptr) REDTUNE_TRY(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    for (Slot& slot : slots) {
      if (slot.done == nullptr) REDTUNE_TRY(cudaEventCreateWithFlags(&slot.done, cudaEventDisableTiming));
      REDTUNE_TRY(slot.pinned.reserve(pinned_bytes));
      REDTUNE_TRY(slot.device.reserve(device_bytes));
    }
    return cudaSuccess;
  }
};

using Staging = std::deque<StagingStream>;

}  // namespace redtune::detail
