// Owners for the CUDA runtime's resources, and its errors as exceptions.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "redtune/host/staging.hpp"
#include "runtime/gpu/old_runtime.hpp"

namespace redtune {

struct CudaError : std::runtime_error {
  explicit CudaError(cudaError_t code) : std::runtime_error(cudaGetErrorString(code)), code(code) {}

  // Whether a kernel has faulted, after which every call in this process fails.
  bool is_fault() const {
    return code == cudaErrorIllegalAddress || code == cudaErrorLaunchTimeout ||
           (code >= cudaErrorHardwareStackError && code <= cudaErrorLaunchFailure) || code == cudaErrorAssert;
  }

  cudaError_t code;
};

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the next launch would report it again.
  throw CudaError(status);
}

template <auto Release>
struct Releaser {
  template <class T>
  void operator()(T* handle) const {
    Release(handle);
  }
};

using Stream = std::unique_ptr<CUstream_st, Releaser<cudaStreamDestroy>>;
using Event = std::unique_ptr<CUevent_st, Releaser<cudaEventDestroy>>;

inline Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return Stream(stream);
}

inline Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event));
  return Event(event);
}

// The library's GrowingMemory, with its errors as exceptions. It loses its contents when it grows.
template <cudaError_t (*Allocate)(void**, size_t), cudaError_t (*Free)(void*)>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(u64 bytes) { reserve(bytes); }

  // Whether it had to grow.
  bool reserve(u64 bytes) {
    if (bytes <= size_) return false;
    size_ = 0;
    check(memory_.reserve(bytes));
    size_ = bytes;
    return true;
  }

  template <class T = char>
  T* data() const {
    return reinterpret_cast<T*>(memory_.data());
  }
  u64 size() const { return size_; }

 private:
  detail::GrowingMemory<Allocate, Free> memory_;
  u64 size_ = 0;
};

using DeviceBuffer = Buffer<cudaMalloc, cudaFree>;
using PinnedBuffer = Buffer<cudaMallocHost, cudaFreeHost>;  // Kernels can address it too.

}  // namespace redtune
