// The segments kernel: one result for each segment, in one launch. Blocks take equal shares of the work, so
// that neither one long segment nor many short ones can unbalance them.
//
//   segments  | 0 | 1 | 2 | 3 |                  4                  | 5 |  6  |
//   reads     |      block 0       |      block 1      |       block 2        |
//   posts       its partial of 4     its partial of 4
//   writes      results 0 to 3                           results 4 to 6
//
// A block finds its share (segment_shares.cuh) and reduces it (segment_walk.cuh). It waits for no other until
// the end, when the block in which a segment ends gathers that segment's earlier partials
// (segment_chain.cuh).
#pragma once

#include "redtune/layouts/segment_walk.cuh"

namespace redtune::detail {

template <bool Vectors, class T, class Op>
REDTUNE_DEVICE void reduce_segments(const Args& args, const Op& op, Block block) {
  const u32 weight = segment_weight(sizeof(T), args.offset_bytes, sizeof(ResultOf<Op>));
  BlockShare& share = find_share(static_cast<const T*>(args.input), {args.offsets, args.offset_bytes},
                                 args.rows, args.columns, weight, block);
  const Cut& from = share.from;
  if (from.segment == args.rows) return;

  auto* slot = reinterpret_cast<Slot<StateOf<Op>>*>(args.zeroed) + blockIdx.x;
  // A lambda, so that it is read from shared memory each time: a variable would occupy a register throughout.
  const auto gathers = [&] { return from.earlier_blocks > 0 && !share.passes_through(); };
  if (gathers()) prefetch_slots(slot - from.earlier_blocks, from.earlier_blocks, block);
  StateOf<Op> state = ShareWalk<Vectors, T, Op>(args, op, share, block).run(slot);
  if (!gathers()) return;
  state = gather_chain(op, state, slot, share, block);
  if (block.rank == 0) emit(args, op, from.segment, state, from.segment_end - from.segment_begin);
}

}  // namespace redtune::detail
