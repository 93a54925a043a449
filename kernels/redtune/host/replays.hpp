// Caches a frequently repeated call as a CUDA graph, which the driver launches some microseconds sooner than
// a kernel.
#pragma once

#include <algorithm>
#include <array>

#include "redtune/workspace.hpp"

namespace redtune::detail {

class Replays {
 public:
  // A graph takes time to build, so a call gets one only after this many repeats.
  static constexpr u32 repeats = 32;

  // Does what `enqueue(stream)` does. Calls with equal keys must enqueue the same work.
  template <class Key, class Enqueue>
  cudaError_t launch(const Key& key, cudaStream_t stream, Enqueue enqueue) {
    auto call = std::find_if(calls_.begin(), calls_.end(), [&](const CachedCall& known) {
      return std::equal(key.begin(), key.end(), known.key.begin(), known.key.end());
    });
    if (call == calls_.end()) {
      call = calls_.begin() + insertions_++ % calls_.size();
      call->key.assign(key.begin(), key.end());
      call->count = 0;
      call->graph.reset();
    }
    if (!call->graph) {
      if (call->count++ < repeats) return enqueue(stream);
      REDTUNE_TRY(record(*call, enqueue));
    }
    return cudaGraphLaunch(call->graph.get(), stream);
  }

 private:
  template <class Handle>
  using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, cudaError_t (*)(Handle)>;

  struct CachedCall {
    std::vector<u64> key;
    u32 count = 0;
    Owner<cudaGraphExec_t> graph{nullptr, cudaGraphExecDestroy};
  };

  // Captures the call on a stream of its own, since the default stream cannot be captured.
  template <class Enqueue>
  static cudaError_t record(CachedCall& call, Enqueue enqueue) {
    cudaStream_t stream = nullptr;
    REDTUNE_TRY(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    const Owner<cudaStream_t> stream_owner(stream, cudaStreamDestroy);
    REDTUNE_TRY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    const cudaError_t queued = enqueue(stream);
    cudaGraph_t graph = nullptr;
    const cudaError_t ended = cudaStreamEndCapture(stream, &graph);
    const Owner<cudaGraph_t> graph_owner(graph, cudaGraphDestroy);
    REDTUNE_TRY(queued);
    REDTUNE_TRY(ended);
    const RelaxedCapture relaxed;
    cudaGraphExec_t executable = nullptr;
    REDTUNE_TRY(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    call.graph.reset(executable);
    return cudaSuccess;
  }

  std::array<CachedCall, 8> calls_;
  size_t insertions_ = 0;
};

}  // namespace redtune::detail
