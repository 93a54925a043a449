#include "tests/host/lazy_runtime.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <new>

#include "tests/kernels/simt.hpp"

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-*,readability-named-parameter): CUDA's
// names.
struct CUstream_st {
  std::deque<std::function<void()>> queue;
  size_t done = 0;

  size_t end() const { return done + queue.size(); }
  void run_to(size_t place) {
    for (; done < place; ++done) {
      queue.front()();
      queue.pop_front();
    }
  }
};

struct CUgraph_st {
  std::deque<std::function<void()>> work;
};

struct CUgraphExec_st : CUgraph_st {};

struct CUevent_st {
  CUstream_st* stream = nullptr;
  size_t place = 0;
};

namespace {

using redtune::u64;
using Runtime = redtune::test::LazyRuntime;
using Lock = std::lock_guard<std::mutex>;

struct Allocation {
  u64 bytes;
  cudaMemoryType type;
};

constexpr std::align_val_t alignment{256};
std::mutex mutex;
std::deque<CUstream_st> streams(1);
std::map<const char*, Allocation> allocations;

CUstream_st& stream_of(cudaStream_t stream) { return stream == nullptr ? streams.front() : *stream; }
u64& total_of(cudaMemoryType type) {
  return type == cudaMemoryTypeDevice ? Runtime::device_bytes : Runtime::pinned_bytes;
}

// Unregistered unless one allocation holds all of the range.
cudaMemoryType type_of(const void* pointer, u64 bytes) {
  const char* start = static_cast<const char*>(pointer);
  auto after = allocations.upper_bound(start);
  if (after == allocations.begin()) return cudaMemoryTypeUnregistered;
  --after;
  return start + bytes <= after->first + after->second.bytes ? after->second.type
                                                             : cudaMemoryTypeUnregistered;
}

bool fails_now() {
  if (!Runtime::calls_until_failure || (*Runtime::calls_until_failure)-- > 0) return false;
  Runtime::calls_until_failure.reset();
  return true;
}

cudaError_t allocate(void** pointer, size_t bytes, cudaMemoryType type) {
  const Lock lock(mutex);
  if (fails_now()) return cudaErrorMemoryAllocation;
  *pointer = std::memset(operator new(bytes, alignment), redtune::simt::poison, bytes);
  allocations[static_cast<char*>(*pointer)] = {bytes, type};
  total_of(type) += bytes;
  ++Runtime::allocations;
  return cudaSuccess;
}

cudaError_t queue(cudaStream_t stream, std::function<void()> work) {
  const Lock lock(mutex);
  if (fails_now()) return cudaErrorMemoryAllocation;
  stream_of(stream).queue.push_back(std::move(work));
  return cudaSuccess;
}

}  // namespace

bool Runtime::is_idle() {
  return std::ranges::all_of(streams, [](const CUstream_st& stream) { return stream.queue.empty(); });
}

cudaError_t cudaGetDeviceCount(int* count) { return *count = 1, cudaSuccess; }
cudaError_t cudaGetDevice(int* device) { return *device = 0, cudaSuccess; }
cudaError_t cudaGetLastError() { return cudaSuccess; }
const char* cudaGetErrorString(cudaError_t) { return "the stand-in runtime refused a call"; }
cudaError_t cudaSetDevice(int) { return cudaSuccess; }
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode*) { return cudaSuccess; }
cudaError_t cudaFuncSetAttribute(const void*, cudaFuncAttribute, int) { return cudaSuccess; }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
  *properties = {.name = "Emulator",
                 .maxThreadsPerBlock = 1024,
                 .maxThreadsDim = {1024, 1024, 64},
                 .maxGridSize = {2147483647, 65535, 65535}};
  properties->major = 9;
  properties->multiProcessorCount = 2;
  properties->maxThreadsPerMultiProcessor = 1024;
  properties->maxBlocksPerMultiProcessor = 8;
  properties->regsPerMultiprocessor = 65536;
  properties->sharedMemPerBlockOptin = properties->sharedMemPerMultiprocessor = 65536;
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void*) {
  attributes->maxThreadsPerBlock = 1024;
  attributes->ptxVersion = 90;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return allocate(pointer, bytes, cudaMemoryTypeDevice);
}
cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return allocate(pointer, bytes, cudaMemoryTypeHost);
}
cudaError_t cudaFreeHost(void* pointer) { return cudaFree(pointer); }

cudaError_t cudaFree(void* pointer) {
  const Lock lock(mutex);
  for (CUstream_st& stream : streams) stream.run_to(stream.end());
  const Allocation freed = allocations.extract(static_cast<char*>(pointer)).mapped();
  total_of(freed.type) -= freed.bytes;
  operator delete(pointer, alignment);
  return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  const Lock lock(mutex);
  attributes->type = type_of(pointer, 1);
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return queue(stream, [=] { std::memset(to, value, bytes); });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  if (const Lock lock(mutex); width > 0) {
    const bool in = kind == cudaMemcpyHostToDevice;
    const u64 extent = (height - 1) * (in ? to_pitch : from_pitch) + width;
    if (type_of(in ? to : from, extent) != cudaMemoryTypeDevice) return cudaErrorInvalidValue;
  }
  return queue(stream, [=] {
    for (size_t row = 0; row < height; ++row) {
      std::copy_n(static_cast<const char*>(from) + row * from_pitch, width,
                  static_cast<char*>(to) + row * to_pitch);
    }
  });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel, void** parameters) {
  redtune::Launch launch;
  launch.grid = {config->gridDim.x, config->gridDim.y, config->gridDim.z};
  launch.block = {config->blockDim.x, config->blockDim.y, config->blockDim.z};
  launch.shared_bytes = static_cast<redtune::u32>(config->dynamicSmemBytes);
  return queue(config->stream, [launch, call = Runtime::bind(kernel, parameters)] {
    Runtime::launches.push_back(launch);
    redtune::simt::run(launch, redtune::simt::Order::rising, call);
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  const Lock lock(mutex);
  *stream = &streams.emplace_back();
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const Lock lock(mutex);
  stream_of(stream).run_to(stream_of(stream).end());
  return cudaSuccess;
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return *id = reinterpret_cast<u64>(stream), cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) {
  return *event = new CUevent_st, cudaSuccess;
}
cudaError_t cudaEventDestroy(cudaEvent_t event) { return delete event, cudaSuccess; }

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const Lock lock(mutex);
  *event = {&stream_of(stream), stream_of(stream).end()};
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const Lock lock(mutex);
  event->stream->run_to(event->place);
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  return queue(stream, [recorded = *event] { recorded.stream->run_to(recorded.place); });
}

// A capture takes what a new stream has queued. The stream does not say that it is being captured.
cudaError_t cudaStreamBeginCapture(cudaStream_t, cudaStreamCaptureMode) { return cudaSuccess; }
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return *graph = new CUgraph_st{std::exchange(stream->queue, {})}, cudaSuccess;
}
cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return delete graph, cudaSuccess; }
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long) {
  return *executable = new CUgraphExec_st{*graph}, cudaSuccess;
}
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) { return delete executable, cudaSuccess; }
cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return queue(stream, [graph = *executable] {
    for (const auto& step : graph.work) step();
  });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t, cudaStreamCaptureStatus* status, unsigned long long*,
                                     cudaGraph_t*, const cudaGraphNode_t**, const cudaGraphEdgeData**,
                                     size_t*) {
  return *status = cudaStreamCaptureStatusNone, cudaSuccess;
}
cudaError_t cudaUserObjectCreate(cudaUserObject_t*, void*, cudaHostFn_t, unsigned, unsigned) {
  return cudaErrorNotSupported;
}
cudaError_t cudaGraphRetainUserObject(cudaGraph_t, cudaUserObject_t, unsigned, unsigned) {
  return cudaErrorNotSupported;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-*,readability-named-parameter)
