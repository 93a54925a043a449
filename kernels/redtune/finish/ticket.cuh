// Finishes in one launch: each block writes its partial to global memory, and then draws a ticket from an
// atomic counter.
#pragma once

#include "redtune/combine/shuffle.cuh"

namespace redtune::detail {

// For one thread of each block; true in the last to call. The first fence puts the block's writes before its
// ticket, and the second puts the last block's reads after everyone's. The counter wraps to zero by itself.
REDTUNE_DEVICE bool draws_last_ticket(u64* counter) {
  __threadfence();
  const bool last = atomicInc(reinterpret_cast<u32*>(counter), gridDim.x - 1) == gridDim.x - 1;
  __threadfence();
  return last;
}

// One block combines all the partials and writes the result.
template <class Op>
REDTUNE_DEVICE void finish_partials(const Args& args, const Op& op, Block block) {
  const auto* partials = static_cast<const StateOf<Op>*>(args.partials);
  Running<Op> running;
  running.start(op);
  for (u32 i = block.rank; i < gridDim.x; i += block.threads) running.add(op, partials[i]);
  const StateOf<Op> state = shuffle_tree(op, running.state(), block);
  if (block.rank == 0) emit_span(args, op, 0, state);
}

// The block that arrives last combines the partials, so none waits. It reads them in block order, so the
// result's bits do not depend on the order of arrival.
template <class Op>
REDTUNE_DEVICE void finish_by_ticket(const Args& args, const Op& op, const StateOf<Op>& state, Block block) {
  bool last = false;
  if (block.rank == 0) {
    static_cast<StateOf<Op>*>(args.partials)[blockIdx.x] = state;
    last = draws_last_ticket(args.zeroed);
  }
  if (__syncthreads_or(last ? 1 : 0) != 0) finish_partials(args, op, block);
}

// A barrier across the grid, which a cooperative launch makes safe. Once a block has counted itself, the
// counter is zero again only when all have. It is polled at the 32 bits with which it is incremented, since
// the memory model does not cover accesses of mixed sizes.
template <class Op>
REDTUNE_DEVICE void finish_by_grid_barrier(const Args& args, const Op& op, const StateOf<Op>& state,
                                           Block block) {
  if (block.rank == 0) {
    static_cast<StateOf<Op>*>(args.partials)[blockIdx.x] = state;
    draws_last_ticket(args.zeroed);
    const auto* counter = reinterpret_cast<const u32*>(args.zeroed);
    for (SpinWait spin; load_relaxed(counter) != 0;) spin.wait();
    __threadfence();
  }
  __syncthreads();
  if (blockIdx.x == 0) finish_partials(args, op, block);
}

}  // namespace redtune::detail
