// Reduction trees in registers, by warp shuffles. A warp needs no barrier and no shared memory; a block needs
// one barrier, and one shared state for each warp.
#pragma once

#include "redtune/block.cuh"

namespace redtune::detail {

// Shuffles a state of any size, 32 bits at a time.
template <class State, class Shuffle>
REDTUNE_DEVICE State shuffle_words(const State& state, Shuffle shuffle) {
  auto words = Words<State>::of(state);
  REDTUNE_UNROLL
  for (u32& word : words.word) word = shuffle(word);
  return words.value();
}

template <class State>
REDTUNE_DEVICE State shuffle_xor(const State& state, u32 gap) {
  return shuffle_words(state,
                       [gap](u32 word) { return __shfl_xor_sync(all_lanes, word, static_cast<int>(gap)); });
}

template <class State>
REDTUNE_DEVICE State shuffle_from(const State& state, u32 lane) {
  return shuffle_words(state,
                       [lane](u32 word) { return __shfl_sync(all_lanes, word, static_cast<int>(lane)); });
}

// A butterfly: every lane gets the combined state of its aligned group of `lanes`, a power of two. All 32
// lanes must take part.
template <class Op>
REDTUNE_DEVICE StateOf<Op> combine_lanes(const Op& op, StateOf<Op> state, u32 lanes) {
  if constexpr (has<probe::CombineWarp, Op>) {
    if (lanes >= warp_threads) return op.combine_warp(state);
  }
  REDTUNE_UNROLL
  for (u32 gap = 1; gap < warp_threads; gap *= 2) {
    if (gap >= lanes) break;
    state = op.combine(state, shuffle_xor(state, gap));
  }
  return state;
}

// Lane 0 gets the combined state of the first `count` lanes. The other lanes are ignored, and need not exist.
template <class Op>
REDTUNE_DEVICE StateOf<Op> combine_first_lanes(const Op& op, StateOf<Op> state, u32 lane, u32 count) {
  if (count >= warp_threads) return combine_lanes(op, state, warp_threads);
  REDTUNE_NO_UNROLL
  for (u32 gap = 1; gap < warp_threads; gap *= 2) {
    const StateOf<Op> other = shuffle_xor(state, gap);
    if ((lane | gap) < count) state = op.combine(state, other);
  }
  return state;
}

// Combines the states in lane 0 of each warp, in groups of `warps`, and gives each group's to its first
// thread. A kernel that does this twice needs a barrier in between, or another `Use`.
template <int Use, class Op>
REDTUNE_DEVICE StateOf<Op> combine_warps(const Op& op, const StateOf<Op>& state, Block block, u32 warps,
                                         bool first_warp) {
  auto* states = static_shared<StateOf<Op>, warp_threads, Use>();
  if (block.lane() == 0) states[block.warp()] = state;
  __syncthreads();
  if (!first_warp) return state;
  // For a small state, three shuffle rounds without a branch are faster than fewer rounds with one.
  const StateOf<Op> own = block.lane() < warps ? states[block.warp() + block.lane()] : op.identity();
  if (has<probe::CombineWarp, Op> || warps > 8) return combine_lanes(op, own, warp_threads);
  return combine_lanes(op, own, sizeof(StateOf<Op>) <= 8 ? 8 : warps);
}

// Leaves the block's state with thread 0. Takes any block size.
template <int Use = 0, class Op>
REDTUNE_DEVICE StateOf<Op> shuffle_tree(const Op& op, StateOf<Op> state, Block block) {
  state = combine_first_lanes(op, state, block.lane(), block.threads - block.warp() * warp_threads);
  if (block.threads <= warp_threads) return state;
  return combine_warps<Use>(op, state, block, block.warps(), block.warp() == 0);
}

}  // namespace redtune::detail
