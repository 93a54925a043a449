// Combines the partials of a segment that spans a *chain* of consecutive blocks. Each block but the last
// posts its partial in its slot, and the last gathers them all. It knows the chain's length from the cut at
// its start.
//
// With bad offsets a cut can claim a longer chain than there is: the slots before the real one may never be
// posted, or may belong to another chain. The chain's first block sees this, since its two cuts disagree, and
// flags its slot. So every slot that is posted is taken by exactly one block, whatever the offsets.
#pragma once

#include "redtune/combine/shuffle.cuh"
#include "redtune/finish/slots.cuh"
#include "redtune/layouts/segment_shares.cuh"

namespace redtune::detail {

inline constexpr u64 chain_start_flag = ready_flag << 1;

// Posts the block's partial of the segment that continues past its share, or the flag if its cuts disagree.
template <class State>
REDTUNE_DEVICE void post_partial(Slot<State>* slot, const State& part, const BlockShare& share) {
  if (share.to.earlier_blocks == 1 || share.passes_through()) return post(slot, part);
  typename Slot<State>::Image image;
  for (u64& word : image.word) word = ready_flag | chain_start_flag;
  slot->write(image);
}

// Waits for up to `Count` slots and adds them to `running`: those `first`, `first + step` and so on before
// `newest`, as far as the chain goes. A flag shortens `chain_blocks` for the whole block. No slot is cleared.
template <u32 Count, class Op>
REDTUNE_DEVICE void poll_chain(const Op& op, Running<Op>& running, const Slot<StateOf<Op>>* newest, u32 first,
                               u32 step, u32* chain_blocks) {
  using Payload = Words<StateOf<Op>>;
  Payload seen[Count];
  u32 blocks = 0;
  for (SpinWait spin;; spin.wait()) {
    blocks = *static_cast<volatile u32*>(chain_blocks);
    u64 ready = ready_flag;
    u32 start = blocks;
    REDTUNE_UNROLL
    for (u32 i = 0; i < Count; ++i) {
      const u32 back = first + i * step;
      const auto image = (newest - back)->read(back < blocks);
      if ((image.word[0] & chain_start_flag) != 0) start = lesser(start, back + 1);
      REDTUNE_UNROLL
      for (int j = 0; j < Payload::count; ++j) {
        ready &= image.word[j];
        seen[i].word[j] = static_cast<u32>(image.word[j]);
      }
    }
    if (start < blocks) atomicMin(chain_blocks, start);
    if (ready != 0) break;
  }
  REDTUNE_UNROLL
  for (u32 i = 0; i < Count; ++i) {
    if (first + i * step < blocks) running.add(op, seen[i].value());
  }
}

// Gives thread 0 its `state` combined with the partials in the chain's slots before `own`. Every thread of
// the block must call this.
template <class Op>
REDTUNE_DEVICE StateOf<Op> gather_chain(const Op& op, const StateOf<Op>& state, Slot<StateOf<Op>>* own,
                                        BlockShare& share, Block block) {
  Slot<StateOf<Op>>* newest = own - 1;
  if (share.from.earlier_blocks == 1) return gather(op, state, newest, 1, block.rank, 1);
  constexpr u32 batch = slots_polled_together(sizeof(StateOf<Op>));
  Running<Op> running;
  running.start(op);
  running.add(op, state);
  // Slots are polled from the newest back, so that the thread which reaches a flag has waited only for slots
  // that will be posted.
  REDTUNE_NO_UNROLL
  for (u32 first = block.rank; first < share.from.earlier_blocks; first += block.threads * batch)
    poll_chain<batch>(op, running, newest, first, block.threads, &share.chain_blocks);
  // Only now is it known which of the slots are this block's to clear.
  __syncthreads();
  REDTUNE_NO_UNROLL
  for (u32 back = block.rank; back < share.chain_blocks; back += block.threads) (newest - back)->write({});
  return shuffle_tree(op, running.state(), block);
}

}  // namespace redtune::detail
