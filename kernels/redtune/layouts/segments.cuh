// One result a segment, in one launch. Each block finds its share and walks it. Blocks never wait for each
// other until the end, when the one in which a segment ends gathers that segment's earlier parts.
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
  // Read from shared memory each time: as a variable it would hold a register all through the walk.
  const auto gathers = [&] { return from.carriers > 0 && !share.passes_on(); };
  if (gathers()) prefetch_slots(slot - from.carriers, from.carriers, block);
  StateOf<Op> state = ShareWalk<Vectors, T, Op>(args, op, share, block).run(slot);
  if (!gathers()) return;
  state = gather_chain(op, state, slot, share, block);
  if (block.rank == 0) emit(args, op, from.segment, state, from.segment_end - from.segment_begin);
}

}  // namespace redtune::detail
