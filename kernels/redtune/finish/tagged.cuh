// Finishes in one launch through slots: each block posts its partial, and the highest-numbered one gathers
// them. grid.y numbers the outputs.
#pragma once

#include "redtune/combine/shuffle.cuh"
#include "redtune/finish/slots.cuh"

namespace redtune::detail {

// Construct this before the block reads its input, so that the prefetch of the slots overlaps those reads.
template <class Op>
class TaggedFinish {
 public:
  REDTUNE_DEVICE TaggedFinish(const Args& args, Block block, u32 part, u32 parts)
      : slots_(reinterpret_cast<Slot<StateOf<Op>>*>(args.zeroed) + u64{blockIdx.y} * parts),
        part_(part),
        gathers_(part + 1 == parts) {
    if (gathers_) prefetch_slots(slots_, part_, block);
  }

  // Takes each thread's own state, so that one tree combines both those and the gathered partials.
  template <int Use = 0>
  REDTUNE_DEVICE void finish(const Args& args, const Op& op, StateOf<Op> state, Block block) const {
    if (gathers_) {
      state = gather(op, state, slots_, part_, block.rank, block.threads);
      // Lanes finish polling at different times, and shuffles are many times slower in a diverged warp.
      __syncwarp();
    }
    state = shuffle_tree<Use>(op, state, block);
    if (block.rank != 0) return;
    if (gathers_) {
      emit_span(args, op, blockIdx.y, state);
    } else {
      post(slots_ + part_, state);
    }
  }

 private:
  Slot<StateOf<Op>>* slots_;
  u32 part_;
  bool gathers_;
};

// The first block of each cluster reads the others' partials through distributed shared memory, so that there
// are fewer slots to gather. Thread 0 brings the block's partial in `state`.
template <class Op>
REDTUNE_DEVICE void finish_by_cluster([[maybe_unused]] const Args& args, [[maybe_unused]] const Op& op,
                                      [[maybe_unused]] StateOf<Op> state, [[maybe_unused]] Block block) {
#if __CUDA_ARCH__ >= 900
  const u32 blocks = __clusterSizeInBlocks();
  const bool leads = __clusterRelativeBlockRank() == 0;
  auto* partial = static_shared<StateOf<Op>, 1>();
  if (block.rank == 0) *partial = state;
  __cluster_barrier_arrive();
  __cluster_barrier_wait();
  state = op.identity();
  for (u32 i = block.rank; leads && i < blocks; i += block.threads) {
    state = op.combine(state, *static_cast<const StateOf<Op>*>(__cluster_map_shared_rank(partial, i)));
  }
  // No block may exit while its shared memory is being read.
  __cluster_barrier_arrive();
  __cluster_barrier_wait();
  if (!leads) return;
  TaggedFinish<Op>(args, block, blockIdx.x / blocks, gridDim.x / blocks)
      .template finish<1>(args, op, state, block);
#endif
}

}  // namespace redtune::detail
