// Reusable scratch for redtune::reduce.
#pragma once

#include <cuda_runtime_api.h>

#include <map>
#include <memory>
#include <mutex>
#include <tuple>
#include <vector>

#include "redtune/launch.hpp"

namespace redtune {
namespace detail {

// Lets this thread allocate and free while some stream is being captured.
class RelaxedCapture {
 public:
  RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

struct DeviceFree {
  void operator()(void* memory) const {
    const RelaxedCapture relaxed;
    cudaFree(memory);  // Waits for the kernels that may still use it.
  }
};
using DeviceMemory = std::unique_ptr<void, DeviceFree>;

// Device memory that only grows. What is outgrown stays, since queued work may use it; doubling keeps that
// below the rest.
class ScratchArea {
 public:
  // `prepare(memory, bytes)` is called on new memory.
  template <class Prepare>
  cudaError_t reserve(u64 needed_bytes, Prepare prepare) {
    if (!blocks_.empty() && needed_bytes <= bytes_) return cudaSuccess;
    const RelaxedCapture relaxed;
    const u64 bytes = round_up(greater(greater(2 * bytes_, needed_bytes), u64{65536}), 256);
    void* memory = nullptr;
    REDTUNE_TRY(cudaMalloc(&memory, bytes));
    DeviceMemory owner(memory);
    REDTUNE_TRY(prepare(memory, bytes));
    blocks_.push_back(std::move(owner));
    bytes_ = bytes;
    return cudaSuccess;
  }

  void* data() const { return blocks_.back().get(); }

 private:
  std::vector<DeviceMemory> blocks_;
  u64 bytes_ = 0;
};

// The scratch of one stream, whose reductions run one after another.
class Arena {
 public:
  // Not shared, since a stream that has joined one capture cannot join another until that one ends.
  SideStreams side;

  // Sets both of the scratch buffers, unless the plan needs neither.
  cudaError_t reserve(const Plan& plan, cudaStream_t stream, bool capturing, Buffers& buffers) {
    if (plan.partials_bytes == 0 && plan.zeroed_bytes == 0) return cudaSuccess;
    const auto leave = [](void* /*memory*/, u64 /*bytes*/) { return cudaSuccess; };
    const auto clear = [&](void* memory, u64 bytes) {
      return capturing ? clear_now(memory, bytes) : cudaMemsetAsync(memory, 0, bytes, stream);
    };
    REDTUNE_TRY(partials_.reserve(plan.partials_bytes, leave));
    REDTUNE_TRY(zeroed_.reserve(plan.zeroed_bytes, clear));
    buffers.partials = partials_.data();
    buffers.zeroed = zeroed_.data();
    return cudaSuccess;
  }

 private:
  // Outside the graph, whose kernels leave the memory zero themselves.
  static cudaError_t clear_now(void* memory, u64 bytes) {
    cudaStream_t stream = nullptr;
    REDTUNE_TRY(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    const cudaError_t queued = cudaMemsetAsync(memory, 0, bytes, stream);
    const cudaError_t done = cudaStreamSynchronize(stream);
    cudaStreamDestroy(stream);
    return queued != cudaSuccess ? queued : done;
  }

  ScratchArea partials_;
  ScratchArea zeroed_;
};

// CUDA tells of a graph's end in a callback that may make no CUDA call. So the arenas of dead graphs wait
// here, and later captures take them over.
class SpareArenas {
 public:
  static std::unique_ptr<Arena> take(int device) {
    const std::lock_guard<std::mutex> lock(shared().mutex_);
    auto spare = shared().arenas_.extract(device);
    return spare.empty() ? std::make_unique<Arena>() : std::move(spare.mapped());
  }

  static void give(int device, std::unique_ptr<Arena> arena) {
    const std::lock_guard<std::mutex> lock(shared().mutex_);
    shared().arenas_.emplace(device, std::move(arena));
  }

 private:
  static SpareArenas& shared() {
    static auto* spares = new SpareArenas;  // Never destroyed: a callback may come during exit.
    return *spares;
  }

  std::mutex mutex_;
  std::multimap<int, std::unique_ptr<Arena>> arenas_;
};

}  // namespace detail

// One workspace may serve any streams, host threads, devices and graphs at once: each stream gets its own
// scratch. A captured graph owns its scratch, and so may outlive the workspace. Destroying a workspace waits
// for the device.
class Workspace {
 public:
  // Calls `enqueue(side_streams)` with the scratch that `plan` needs put into `buffers`.
  template <class Enqueue>
  cudaError_t with_scratch(const Plan& plan, int device, cudaStream_t stream, Buffers& buffers,
                           Enqueue enqueue) {
    const std::lock_guard<std::mutex> lock(mutex_);
    SideStreams none;
    if (plan.partials_bytes == 0 && plan.zeroed_bytes == 0 && plan.streams == 1) return enqueue(none);

    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    cudaGraph_t graph = nullptr;
    REDTUNE_TRY(cudaStreamGetCaptureInfo(stream, &capture, nullptr, &graph));
    if (capture == cudaStreamCaptureStatusInvalidated) return cudaErrorStreamCaptureInvalidated;
    const bool capturing = capture == cudaStreamCaptureStatusActive;
    detail::Arena* arena = nullptr;
    REDTUNE_TRY(capturing ? lend_to_graph(device, graph, arena) : arena_of(device, stream, arena));
    REDTUNE_TRY(arena->reserve(plan, stream, capturing, buffers));
    return enqueue(arena->side);
  }

  // Calls `use(resource)` with a Resource that no other thread is using, and keeps it for later calls.
  template <class Resource, class Use>
  cudaError_t with_own(int device, Use use) {
    static const char kind = 0;  // Its address stands for the type.
    std::unique_lock<std::mutex> lock(mutex_);
    auto spare = resources_.extract({device, &kind});
    lock.unlock();
    auto resource = spare.empty() ? std::make_shared<Resource>() : std::move(spare.mapped());
    const cudaError_t status = use(*static_cast<Resource*>(resource.get()));
    lock.lock();
    resources_.emplace(std::make_pair(device, &kind), std::move(resource));
    return status;
  }

 private:
  // Nothing tells of a stream's end, so past this many the oldest gives up its scratch.
  static constexpr size_t max_arenas = 512;

  cudaError_t arena_of(int device, cudaStream_t stream, detail::Arena*& arena) {
    unsigned long long id = 0;  // Unlike a handle, never used again, and different for each thread's default.
    REDTUNE_TRY(cudaStreamGetId(stream, &id));
    if (arenas_.size() == max_arenas && arenas_.count({device, id}) == 0) arenas_.erase(arenas_.begin());
    arena = &arenas_[{device, id}];
    return cudaSuccess;
  }

  // Each captured call gets an arena to itself, so graphs may be edited and launched on any stream.
  static cudaError_t lend_to_graph(int device, cudaGraph_t graph, detail::Arena*& arena) {
    struct Loan {
      int device;
      std::unique_ptr<detail::Arena> arena;
    };
    auto loan = std::make_unique<Loan>(Loan{device, detail::SpareArenas::take(device)});
    arena = loan->arena.get();
    const auto give_back = [](void* pointer) {
      const std::unique_ptr<Loan> ended(static_cast<Loan*>(pointer));
      detail::SpareArenas::give(ended->device, std::move(ended->arena));
    };
    cudaUserObject_t object = nullptr;
    REDTUNE_TRY(cudaUserObjectCreate(&object, loan.get(), give_back, 1, cudaUserObjectNoDestructorSync));
    std::ignore = loan.release();
    return cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove);
  }

  std::mutex mutex_;
  std::map<std::pair<int, unsigned long long>, detail::Arena> arenas_;
  std::multimap<std::pair<int, const char*>, std::shared_ptr<void>> resources_;
};

}  // namespace redtune
