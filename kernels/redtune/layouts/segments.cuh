// One result a segment, in one launch. Each block finds its share and walks it. Blocks never wait for each
// other until the end, when the one in which a segment ends gathers that segment's earlier parts.
#pragma once

#include "redtune/layouts/segment_walk.cuh"

namespace redtune::detail {

// Memory need not idle during the search: the warps that have no part in it ask for where the share is likely
// to start.
template <class T>
REDTUNE_DEVICE void prefetch_guess(const Args& args, Block block) {
  constexpr u32 step_bytes = 64;
  const u32 searchers = block.threads > 2 * warp_threads ? 2 * warp_threads : 0;
  if (block.rank < searchers) return;
  const u64 start = reinterpret_cast<u64>(args.input) + blockIdx.x * args.pitch * sizeof(T);
  REDTUNE_NO_UNROLL
  for (u32 i = (block.rank - searchers) * step_bytes; i < args.length;
       i += (block.threads - searchers) * step_bytes) {
    prefetch_to_l2(at_address<char>(start + i));
  }
}

template <bool Vectors, class T, class Op>
REDTUNE_DEVICE void reduce_segments(const Args& args, const Op& op, Block block) {
  prefetch_guess<T>(args, block);
  const u32 weight = segment_weight(sizeof(T), args.offset_bytes, sizeof(ResultOf<Op>));
  const BlockShare& share = find_share(static_cast<const T*>(args.input), {args.offsets, args.offset_bytes},
                                       args.rows, weight, block);
  const Cut& from = share.from;
  if (from.segment == args.rows) return;

  auto* slot = reinterpret_cast<Slot<StateOf<Op>>*>(args.zeroed) + blockIdx.x;
  const auto gathers = [&] { return from.carriers > 0 && from.segment != share.to.segment; };
  if (gathers()) prefetch_slots(slot - from.carriers, from.carriers, block);
  StateOf<Op> state = ShareWalk<Vectors, T, Op>(args, op, share, block).run(slot);
  if (!gathers()) return;
  state = gather(op, state, slot - from.carriers, from.carriers, block.rank, block.threads);
  __syncthreads();
  if (from.carriers > 1) state = shuffle_tree(op, state, block);
  if (block.rank == 0) emit(args, op, from.segment, state, from.segment_end - from.segment_begin);
}

}  // namespace redtune::detail
