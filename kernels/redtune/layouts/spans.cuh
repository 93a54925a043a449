// The kernel for a *span*: a whole array, or each of a few long rows, with many blocks on one output. It has
// three phases, and a variant picks one of each: threads fold their loads into a state (load/), a block
// combines its threads' states into a partial (combine/), and the partials become the result (finish/).
#pragma once

#include "redtune/combine/trees.cuh"
#include "redtune/finish/atomic.cuh"
#include "redtune/finish/tagged.cuh"
#include "redtune/load/bulk.cuh"

namespace redtune::detail {

template <class T>
REDTUNE_DEVICE Span<T> span_of(const Args& args) {
  return {static_cast<const T*>(args.input) + blockIdx.y * args.pitch, args.columns,
          static_cast<i64>(args.first_index)};
}

// Phase 1: this thread's state. Its block is one of `parts` that work on row blockIdx.y.
template <Load L, int Unroll, class T, class Op>
REDTUNE_DEVICE StateOf<Op> load_share(const Args& args, const Op& op, Block block, u32 parts) {
  constexpr int n = pack_elements(sizeof(T));
  const Span<T> span = span_of<T>(args);
  const ThreadGroup group{block.rank, block.threads, blockIdx.x, parts};
  if constexpr (L == Load::element) {
    const u64 i = u64{blockIdx.x} * block.threads + block.rank;
    return i < span.count ? lift(op, span.data[i], span.first_index + static_cast<i64>(i)) : op.identity();
  } else if constexpr (L == Load::strided) {
    return fold_span<1, Unroll>(op, span, group);
  } else if constexpr (L == Load::prefetch) {
    return fold_span_prefetching<1, Unroll>(op, span, group);
  } else if constexpr (L == Load::vector) {
    const u32& single_pass_packs = args.tile;
    return single_pass_packs != 0 ? fold_tile<n, Unroll>(op, span, group, single_pass_packs)
                                  : fold_span<n, Unroll>(op, span, group);
  } else if constexpr (L == Load::bulk) {
    const u32& bulk_stages = args.tile;
    return fold_span_bulk<n, Unroll>(op, span, group, bulk_stages);
  } else {
    return fold_pitched<n, Unroll>(op, span.data, args, block);
  }
}

// Phase 2: leaves the block's partial with thread 0.
template <Combine C, class Op>
REDTUNE_DEVICE StateOf<Op> combine_block(const Op& op, const StateOf<Op>& state, Block block) {
  if constexpr (C == Combine::interleaved) {
    return interleaved_tree(op, state, block);
  } else if constexpr (C == Combine::upsweep) {
    return upsweep_tree(op, state, block);
  } else if constexpr (C == Combine::sequential) {
    return sequential_tree(op, state, block);
  } else {
    return shuffle_tree(op, state, block);
  }
}

// All three phases as one atomic for each element.
template <class T, class Op>
REDTUNE_DEVICE void add_each_element(const Args& args, const Op& op, Block block) {
  const AtomicTotal<Op> total(args, op);
  const u64 step = u64{gridDim.x} * block.threads;
  for (u64 i = u64{blockIdx.x} * block.threads + block.rank; i < args.columns; i += step) {
    total.add(lift(op, static_cast<const T*>(args.input)[i], static_cast<i64>(args.first_index + i)));
  }
  __syncthreads();
  if (block.rank == 0) finish_total(args, op);
}

template <Load L, int Unroll, Combine C, Finish F, class T, class Op>
REDTUNE_DEVICE void reduce_span(const Args& args, const Op& op, Block block) {
  if constexpr (L == Load::vector && F == Finish::tagged) {
    const u32& single_pass_packs = args.tile;
    // A single block with a single pass gets straight-line code, since a jump could miss in the instruction
    // cache.
    if (gridDim.x == 1 && single_pass_packs != 0) {
      const ThreadGroup group{block.rank, block.threads, 0, 1};
      const auto own =
          fold_tile<pack_elements(sizeof(T)), Unroll>(op, span_of<T>(args), group, single_pass_packs);
      const StateOf<Op> state = shuffle_tree(op, own, block);
      if (block.rank == 0) emit_span(args, op, blockIdx.y, state);
      return;
    }
  }
  if constexpr (F == Finish::tagged || F == Finish::collector) {
    static_assert(C == Combine::shuffle);
    const TaggedFinish<Op> tagged(args, block, blockIdx.x, gridDim.x);
    const u32 parts = F == Finish::collector && gridDim.x > 1 ? gridDim.x - 1 : gridDim.x;
    const bool works = F == Finish::tagged || blockIdx.x < parts;
    tagged.finish(args, op, works ? load_share<L, Unroll, T>(args, op, block, parts) : op.identity(), block);
  } else if constexpr (F == Finish::atomic && C == Combine::none) {
    add_each_element<T>(args, op, block);
  } else {
    const StateOf<Op> state =
        combine_block<C>(op, load_share<L, Unroll, T>(args, op, block, gridDim.x), block);
    if constexpr (F == Finish::ticket) {
      finish_by_ticket(args, op, state, block);
    } else if constexpr (F == Finish::cooperative) {
      finish_by_grid_barrier(args, op, state, block);
    } else if constexpr (F == Finish::cluster) {
      finish_by_cluster(args, op, state, block);
    } else if constexpr (F == Finish::atomic) {
      if (block.rank != 0) return;
      AtomicTotal<Op>(args, op).add(state);
      finish_total(args, op);
    } else if (block.rank == 0) {
      emit_span(args, op, blockIdx.x, state);  // A later launch or the host combines these.
    }
  }
}

}  // namespace redtune::detail
