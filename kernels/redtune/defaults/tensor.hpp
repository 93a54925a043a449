// The default config for a tensor. A block has to fit the tensor's inner
// extents, so the tuner builds its own from `tensor_block` too.
#pragma once

#include <algorithm>

#include "redtune/defaults/common.hpp"

namespace redtune::detail {

// A block of up to `threads`, with about `output_threads` of them on each output, which reads runs of
// `run_bytes` or more where the tensor has them.
inline Dim3 tensor_block(const TensorReads& reads, u64 threads, u64 output_threads, u64 run_bytes) {
  const u64 lanes = lesser(reads.inner_batches(), threads);
  const u64 neighbours = reads.inner_outputs();
  const u64 least_outputs = lesser(neighbours, divide_up(run_bytes, lanes * reads.load_bytes()));
  const u64 depth = greater<u64>(
      1, lesser(lesser(output_threads, reads.batches()) / lanes, threads / lanes / least_outputs));
  u64 outputs = lesser(reads.outputs(), threads / lanes / depth);
  if (outputs > neighbours) outputs -= outputs % neighbours;
  return {static_cast<u32>(lanes * outputs), static_cast<u32>(depth), 1};
}

// The threads for each output.
inline u64 tensor_team(const TensorReads& reads, const DeviceLimits& device) {
  const TensorTuning& tuning = tuning_for(device.architecture).tensor;
  return greater(divide_up(u64{tuning.threads_per_sm} * device.multiprocessors, reads.outputs()),
                 reads.batches() / tuning.max_thread_batches);
}

// Too few tiles are each shared among blocks. One block gathers a tile, so a wide tile must not have many.
inline Grid tensor_grid(const TensorReads& reads, Dim3 block, u32 state_bytes, const DeviceLimits& device) {
  const TensorTuning& tuning = tuning_for(device.architecture).tensor;
  const u64 tile_outputs = block.x / lesser<u64>(reads.inner_batches(), block.x);
  const u64 tiles = divide_up(reads.outputs(), tile_outputs);
  if (tiles >= u64{tuning.enough_tiles_per_sm} * device.multiprocessors) return Grid::cover();
  if (state_bytes > tuning.multiwave_state_bytes) return Grid::resident();
  const u64 blocks = tiles * tuning.thread_slots * volume(block) / (tile_outputs * reads.owned());
  return Grid::per_multiprocessor(static_cast<u32>(
      std::clamp<u64>(blocks / device.multiprocessors, tuning.min_blocks_per_sm, tuning.max_blocks_per_sm)));
}

inline Config default_tensor(const Problem& problem, const DeviceLimits& device) {
  const TensorTuning& tuning = tuning_for(device.architecture).tensor;
  const Variant vectors =
      reduces_innermost(problem.tensor) ? Variant::tensor_runs_x8 : Variant::tensor_columns_x8;
  const Variant variant =
      TensorReads(info(vectors), problem).refusal() == nullptr ? vectors : Variant::tensor_scalars_x16;
  const TensorReads reads(info(variant), problem);
  const u64 thread_shared_bytes = u64{reads.owned()} * problem.traits.state_bytes;
  const u64 threads =
      std::clamp<u64>(device.max_block_shared_bytes / thread_shared_bytes, 1, default_threads);
  const Dim3 block = tensor_block(reads, threads, tensor_team(reads, device), tuning.run_bytes);
  return {variant, block, tensor_grid(reads, block, problem.traits.state_bytes, device),
          static_cast<u32>(volume(block) * thread_shared_bytes)};
}

}  // namespace redtune::detail
