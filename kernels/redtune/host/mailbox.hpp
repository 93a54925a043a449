// Brings the results of a reduction on the device to the host: the kernel writes them to pinned memory.
#pragma once

#include <atomic>
#include <chrono>
#include <cstring>

#include "redtune/host/replays.hpp"
#include "redtune/host/staging.hpp"

namespace redtune::detail {

class Mailbox {
 public:
  // `enqueue(output, stream)` queues the reduction that `key` stands for. `one_store` promises that all
  // `bytes` are written by a single store, after the input has been read.
  template <class Key, class Enqueue>
  cudaError_t fetch(const Key& key, void* results, u64 bytes, bool one_store, cudaStream_t stream,
                    Enqueue enqueue) {
    if (bytes > direct_bytes) {
      REDTUNE_TRY(device_.reserve(bytes));
      REDTUNE_TRY(enqueue(device_.data(), stream));
      REDTUNE_TRY(cudaMemcpyAsync(results, device_.data(), bytes, cudaMemcpyDeviceToHost, stream));
      return cudaStreamSynchronize(stream);
    }
    REDTUNE_TRY(pinned_.reserve(direct_bytes));
    *first_word() = unwritten;
    REDTUNE_TRY(replays_.launch(key, stream, [&](cudaStream_t on) { return enqueue(pinned_.data(), on); }));
    if (!one_store || !arrives_soon()) REDTUNE_TRY(cudaStreamSynchronize(stream));
    std::memcpy(results, pinned_.data(), bytes);
    return cudaSuccess;
  }

 private:
  static constexpr u64 direct_bytes = 4096;  // Beyond this, one copy beats many small writes over the bus.
  // A result that happens to have these bits is still right: it only waits for the stream.
  static constexpr u64 unwritten = 0xdeadbeefcafef00dULL;

  volatile u64* first_word() const { return reinterpret_cast<volatile u64*>(pinned_.data()); }

  // Polls briefly for the result, which arrives some microseconds before the runtime knows that its kernel
  // has ended.
  bool arrives_soon() const {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point deadline = Clock::now() + std::chrono::microseconds(50);
    while (*first_word() == unwritten) {
      if (Clock::now() > deadline) return false;
    }
    std::atomic_thread_fence(std::memory_order_acquire);
    return true;
  }

  PinnedMemory pinned_;
  GrowingMemory<cudaMalloc, cudaFree> device_;
  Replays replays_;
};

}  // namespace redtune::detail
