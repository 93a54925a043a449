// Takes host data through the GPU a chunk at a time, with its types erased. The library, the tuner and
// `redtune reduce` all run this. Each stream has a thread, which takes the next chunk that no other has.
#pragma once

#include <atomic>
#include <functional>
#include <future>

#include "redtune/host/results.hpp"
#include "redtune/host/staging.hpp"
#include "redtune/planned.hpp"

namespace redtune::detail {

struct HostTask {
  Problem problem;
  Buffers buffers;  // The input, its offsets and the results, all on the host.
  Memory memory = Memory::pageable;
  HostOperator op;
  // A variant's kernels for the Unfinished operator, opened. Any thread may call it.
  std::function<cudaError_t(Variant, Kernels&)> find_kernels;
  // If set, it takes the place of pageable input, and copies these elements. Any thread may call it.
  std::function<void(u64 first, u64 count, void* to)> read;
  std::optional<Config>
      config;       // Never one that finishes on the host. A chunk that it refuses gets the default.
  u32 streams = 0;  // 0 for the config's, or else the default; likewise the chunk.
  u32 chunk_bytes = 0;
};

// A config's streams work on different chunks, and do not split one.
constexpr Config for_one_chunk(Config config) {
  config.streams = 1;
  return config;
}

struct ChunkLaunch {
  Planned planned;
  std::string refusal;  // Why the task's config does not take the chunk, if it has one.
};

// The task's config if it takes the chunk, or else the default.
inline cudaError_t select_for_chunk(const HostTask& task, const Problem& part, const DeviceLimits& device,
                                    const Buffers& buffers, ChunkLaunch& chosen) {
  Kernels kernels;
  if (task.config) {
    REDTUNE_TRY(task.find_kernels(task.config->variant, kernels));
    chosen.planned = plan_config(for_one_chunk(*task.config), kernels, part, device, buffers);
    chosen.refusal = chosen.planned.plan.refusal;
    if (chosen.refusal.empty()) return cudaSuccess;
  }
  const Config usual = default_config(part, device);
  REDTUNE_TRY(task.find_kernels(usual.variant, kernels));
  chosen.planned = plan_config(fitted_to(kernels.limits, usual), kernels, part, device, buffers);
  return chosen.planned.plan.refusal.empty() ? cudaSuccess : cudaErrorInvalidConfiguration;
}

class Pipeline {
 public:
  Pipeline(const HostTask& task, u32 chunk_bytes, int ordinal, const DeviceLimits& device)
      : task_(task),
        ordinal_(ordinal),
        device_(device),
        chunker_(task.problem, task.buffers.offsets, chunk_bytes),
        joiner_(task.op, task.buffers.output),
        states_place_(is_segmented() ? aligned((chunker_.max_outputs() + 1) * sizeof(u32)) : 0),
        elements_place_(states_place_ + aligned(chunker_.max_outputs() * task.problem.traits.state_bytes)),
        slot_bytes_(elements_place_ + aligned(chunker_.max_elements() * task.problem.traits.element_bytes)) {}

  cudaError_t run(Staging& staging, u32 streams) {
    u32 used = 0;
    for (Chunker counter = chunker_; used < streams && counter.next();) ++used;
    while (staging.size() < used) staging.emplace_back();
    std::vector<std::future<cudaError_t>> others;
    for (u32 i = 1; i < used; ++i) {
      // Deferred only if the system has no thread to give.
      others.push_back(std::async(std::launch::async | std::launch::deferred, [this, &own = staging[i]] {
        REDTUNE_TRY(cudaSetDevice(ordinal_));
        return run_stream(own);
      }));
    }
    cudaError_t status = run_stream(staging.front());
    for (std::future<cudaError_t>& other : others) {
      const cudaError_t other_status = other.get();
      if (status == cudaSuccess) status = other_status;
    }
    return status;
  }

 private:
  struct Taken {
    Chunk chunk;
    u64 piece_number;
  };

  // Up to this, a kernel writes its states straight to the host, which saves a copy's latency.
  static constexpr u64 direct_state_bytes = 256;

  static u64 aligned(u64 bytes) { return round_up(bytes, 256); }
  bool is_segmented() const { return task_.problem.layout == Layout::segments; }
  u64 state_bytes(const Chunk& chunk) const { return chunk.outputs * task_.problem.traits.state_bytes; }

  std::optional<Taken> take_chunk() {
    const std::lock_guard<std::mutex> lock(mutex_);
    const std::optional<Chunk> chunk = ended_ ? std::nullopt : chunker_.next();
    if (!chunk) return std::nullopt;
    return Taken{*chunk, chunk->is_piece() ? pieces_++ : 0};
  }

  cudaError_t run_stream(StagingStream& own) {
    // A stream ends when no chunk is left or when it fails, and either way the others should take no more.
    // After a failure, a queued copy may still be reading the caller's memory.
    const auto end = [this](StagingStream* ending) {
      ended_ = true;
      if (ending->stream != nullptr) cudaStreamSynchronize(ending->stream);
    };
    const std::unique_ptr<StagingStream, decltype(end)> guard(&own, end);
    REDTUNE_TRY(own.open(task_.memory == Memory::pinned ? elements_place_ : slot_bytes_, slot_bytes_));
    std::optional<Taken> in_flight[2];
    for (size_t side = 0;; side = 1 - side) {
      if (in_flight[side]) REDTUNE_TRY(collect(*in_flight[side], own.slots[side]));
      in_flight[side] = take_chunk();
      if (in_flight[side]) REDTUNE_TRY(send(in_flight[side]->chunk, own, own.slots[side]));
      if (!in_flight[0] && !in_flight[1]) return cudaSuccess;
    }
  }

  cudaError_t send(const Chunk& chunk, StagingStream& own, StagingStream::Slot& slot) const {
    char* pinned = slot.pinned.data();
    char* device = slot.device.data();
    if (is_segmented()) {
      chunker_.write_offsets(chunk, reinterpret_cast<u32*>(pinned));
      REDTUNE_TRY(copy_in(device, pinned, (chunk.outputs + 1) * sizeof(u32), own.stream));
    }
    REDTUNE_TRY(send_elements(chunk, pinned + elements_place_, device + elements_place_, own.stream));
    const bool direct = state_bytes(chunk) <= direct_state_bytes;
    const Buffers buffers{device + elements_place_, device, (direct ? pinned : device) + states_place_};
    REDTUNE_TRY(launch(chunk, buffers, own));
    if (!direct) {
      REDTUNE_TRY(cudaMemcpyAsync(pinned + states_place_, buffers.output, state_bytes(chunk),
                                  cudaMemcpyDeviceToHost, own.stream));
    }
    return cudaEventRecord(slot.done, own.stream);
  }

  static cudaError_t copy_in(void* to, const void* from, u64 bytes, cudaStream_t stream) {
    return cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream);
  }

  cudaError_t send_elements(const Chunk& chunk, char* pinned, char* device, cudaStream_t stream) const {
    if (chunk.rows * chunk.columns == 0) return cudaSuccess;
    const u64 element_bytes = task_.problem.traits.element_bytes;
    const u64 pitch = task_.problem.pitch;
    const u64 runs = chunk.columns == pitch ? 1 : chunk.rows;
    const u64 run_elements = chunk.rows / runs * chunk.columns;
    const u64 run_bytes = run_elements * element_bytes;
    const auto source = [&](u64 run) {
      return advance(task_.buffers.input, (chunk.first_element + run * pitch) * element_bytes);
    };
    constexpr u64 max_copy_pitch_bytes = 0x7fffffff;
    if (task_.memory == Memory::pinned && runs > 1 && pitch * element_bytes <= max_copy_pitch_bytes) {
      return cudaMemcpy2DAsync(device, run_bytes, source(0), pitch * element_bytes, run_bytes, runs,
                               cudaMemcpyHostToDevice, stream);
    }
    for (u64 run = 0; run < runs; ++run) {
      if (task_.memory == Memory::pinned) {
        REDTUNE_TRY(copy_in(device + run * run_bytes, source(run), run_bytes, stream));
      } else if (task_.read) {
        task_.read(chunk.first_element + run * pitch, run_elements, pinned + run * run_bytes);
      } else {
        std::memcpy(pinned + run * run_bytes, source(run), run_bytes);
      }
    }
    return task_.memory == Memory::pinned ? cudaSuccess : copy_in(device, pinned, runs * run_bytes, stream);
  }

  cudaError_t launch(const Chunk& chunk, Buffers buffers, StagingStream& own) const {
    const Problem part = chunker_.problem_of(chunk);
    ChunkLaunch chosen;
    REDTUNE_TRY(select_for_chunk(task_, part, device_, buffers, chosen));
    REDTUNE_TRY(own.arena.reserve(chosen.planned.plan, own.stream, false, buffers));
    return enqueue_planned(chosen.planned, part, device_, buffers, task_.op.parameter_for(chunk).data(),
                           own.arena.side, own.stream);
  }

  cudaError_t collect(const Taken& taken, const StagingStream::Slot& slot) {
    REDTUNE_TRY(cudaEventSynchronize(slot.done));
    const char* states = slot.pinned.data() + states_place_;
    if (taken.chunk.is_piece()) {
      joiner_.add(taken.piece_number, taken.chunk, Bytes(states, states + state_bytes(taken.chunk)));
    } else {
      const auto* offsets = is_segmented() ? reinterpret_cast<const u32*>(slot.pinned.data()) : nullptr;
      task_.op.finish(task_.op.parameter.data(), taken.chunk, states, offsets, task_.buffers.output);
    }
    return cudaSuccess;
  }

  const HostTask& task_;
  int ordinal_;
  DeviceLimits device_;
  Chunker chunker_;
  Joiner joiner_;
  u64 states_place_;  // A slot holds offsets, states and elements, in that order, on both sides.
  u64 elements_place_;
  u64 slot_bytes_;
  std::mutex mutex_;
  u64 pieces_ = 0;
  std::atomic<bool> ended_{false};
};

// Fills in the streams and the chunk size where they are 0, and checks them and the offsets.
inline cudaError_t settle_pipeline(HostTask& task) {
  const Problem& problem = task.problem;
  if (task.streams == 0)
    task.streams = task.config ? task.config->streams : default_host_streams(task.memory);
  if (task.chunk_bytes == 0 && task.config) task.chunk_bytes = task.config->chunk_bytes;
  if (task.chunk_bytes == 0) task.chunk_bytes = default_chunk_bytes(problem, task.memory);
  if (!is_legal_pipeline(task.streams, task.chunk_bytes)) return cudaErrorInvalidValue;
  if (problem.layout != Layout::segments || problem.rows == 0) return cudaSuccess;
  return HostOffsets{task.buffers.offsets, problem.offset_bytes}.suit(problem) ? cudaSuccess
                                                                               : cudaErrorInvalidValue;
}

// Returns once the results are written. `ordinal` must be the current device.
inline cudaError_t run_host_task(HostTask task, int ordinal, const DeviceLimits& device,
                                 Workspace& workspace) {
  REDTUNE_TRY(settle_pipeline(task));
  if (output_count(task.problem) == 0) return cudaSuccess;
  return workspace.with_own<Staging>(ordinal, [&](Staging& staging) {
    return Pipeline(task, task.chunk_bytes, ordinal, device).run(staging, task.streams);
  });
}

}  // namespace redtune::detail
