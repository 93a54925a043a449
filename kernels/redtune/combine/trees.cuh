// The classic trees in dynamic shared memory, one state a thread. Each takes any block size, and leaves the
// block's state with thread 0.
#pragma once

#include "redtune/block.cuh"

namespace redtune::detail {

template <class State>
REDTUNE_DEVICE State* share_states(const State& state, Block block) {
  auto* states = dynamic_shared<State>();
  states[block.rank] = state;
  __syncthreads();
  return states;
}

// The naive tree: every second thread works, then every fourth. Every warp keeps running, with most of its
// lanes idle.
template <class Op>
REDTUNE_DEVICE StateOf<Op> interleaved_tree(const Op& op, const StateOf<Op>& state, Block block) {
  auto* states = share_states(state, block);
  for (u32 gap = 1; gap < block.threads; gap *= 2) {
    if (block.rank % (2 * gap) == 0 && block.rank + gap < block.threads) {
      states[block.rank] = op.combine(states[block.rank], states[block.rank + gap]);
    }
    __syncthreads();
  }
  return states[0];
}

// The same pairs, given to the first threads. Whole warps now drop out, but the strided accesses conflict on
// banks.
template <class Op>
REDTUNE_DEVICE StateOf<Op> upsweep_tree(const Op& op, const StateOf<Op>& state, Block block) {
  auto* states = share_states(state, block);
  for (u32 gap = 1; gap < block.threads; gap *= 2) {
    const u32 left = 2 * gap * block.rank;
    if (left + gap < block.threads) states[left] = op.combine(states[left], states[left + gap]);
    __syncthreads();
  }
  return states[0];
}

// Combines `depth` rows of `width` states into the first row. Each level cuts the rows into `Ways` parts and
// folds them onto the first part. Neighbouring threads touch neighbouring states, so there are no bank
// conflicts.
template <u32 Ways, class Op, class States>
REDTUNE_DEVICE void fold_rows(const Op& op, States states, u32 depth, u32 width, Block block) {
  REDTUNE_NO_UNROLL
  while (depth > 1) {
    const u32 kept = (depth + Ways - 1) / Ways;
    const u32 part = kept * width;
    REDTUNE_NO_UNROLL
    for (u32 i = block.rank; i < part; i += block.threads) {
      // A missing part is read too and then discarded, so that no branch separates the reads.
      const auto way = [&](u32 number) {
        const bool exists = i + number * part < depth * width;
        const StateOf<Op> state = states[exists ? i + number * part : i];
        return exists ? state : op.identity();
      };
      static_assert(Ways == 2 || Ways == 4);
      const StateOf<Op> pair = op.combine(states[i], way(1));
      states[i] = Ways == 2 ? pair : op.combine(pair, op.combine(way(2), way(3)));
    }
    __syncthreads();
    depth = kept;
  }
}

// Folds the upper half onto the lower: no divergence within a warp until the last, and no bank conflicts.
template <class Op>
REDTUNE_DEVICE StateOf<Op> sequential_tree(const Op& op, const StateOf<Op>& state, Block block) {
  auto* states = share_states(state, block);
  fold_rows<2>(op, states, block.threads, 1, block);
  return states[0];
}

}  // namespace redtune::detail
