// The config that the library takes for a tensor without tuning. A block has to fit the tensor's inner
// extents, so the tuner builds its own from `tensor_block` too.
#pragma once

#include "redtune/plan.hpp"

namespace redtune::detail {

// A block of up to `threads`, with about `team` of them on each output, which reads runs of `run_bytes` or
// more where the tensor has them.
inline Dim3 tensor_block(const TensorReads& reads, u64 threads, u64 team, u64 run_bytes) {
  const u64 lanes = lesser(reads.inner_batches(), threads);
  const u64 neighbours = reads.inner_outputs();
  const u64 least_outputs = lesser(neighbours, divide_up(run_bytes, lanes * reads.load_bytes()));
  const u64 depth =
      greater<u64>(1, lesser(lesser(team, reads.batches()) / lanes, threads / lanes / least_outputs));
  u64 outputs = lesser(reads.outputs(), threads / lanes / depth);
  if (outputs > neighbours) outputs -= outputs % neighbours;
  return {static_cast<u32>(lanes * outputs), static_cast<u32>(depth), 1};
}

// As few threads on an output as fill the GPU a few times over, but with no more than eight batches each, so
// that the last wave is short.
inline u64 tensor_team(const TensorReads& reads, const DeviceLimits& device) {
  return greater(divide_up(u64{2048} * device.multiprocessors, reads.outputs()), reads.batches() / 8);
}

inline Config default_tensor(const Problem& problem, const DeviceLimits& device) {
  Config config;
  config.variant = Variant::tensor_scalars_x16;
  const Variant vectors =
      reduces_innermost(problem.tensor) ? Variant::tensor_runs_x8 : Variant::tensor_columns_x8;
  if (TensorReads(info(vectors), problem).refusal() == nullptr) config.variant = vectors;
  const TensorReads reads(info(config.variant), problem);
  const u64 thread_bytes = u64{reads.owned()} * problem.traits.state_bytes;
  const u64 threads = greater<u64>(1, lesser<u64>(256, device.max_block_shared_bytes / thread_bytes));
  config.block = tensor_block(reads, threads, tensor_team(reads, device), 256);
  config.shared_bytes = static_cast<u32>(volume(config.block) * thread_bytes);

  // Too few tiles are shared among blocks. One block gathers a tile, so a wide one must not have many.
  const u64 tile_outputs = config.block.x / lesser<u64>(reads.inner_batches(), config.block.x);
  const u64 tiles = divide_up(reads.outputs(), tile_outputs);
  const u64 blocks_to_gather = tiles * 8 * volume(config.block) / (tile_outputs * reads.owned());
  if (tiles < u64{6} * device.multiprocessors) {
    const u64 each = lesser<u64>(greater<u64>(blocks_to_gather / device.multiprocessors, 3), 12);
    // A wide state makes a block's ending too dear to pay for more than one wave.
    config.grid =
        problem.traits.state_bytes > 16 ? Grid::resident() : Grid::per_multiprocessor(static_cast<u32>(each));
  }
  return config;
}

}  // namespace redtune::detail
