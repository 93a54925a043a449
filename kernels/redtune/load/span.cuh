// Folds a contiguous span of global memory. Bandwidth comes from bytes in flight, so each thread issues a
// batch of wide loads before it uses the first.
#pragma once

#include "redtune/load/fetch.cuh"

namespace redtune::detail {

template <class T>
struct Span {
  const T* data;
  u64 count;
  i64 first_index;
};

// This thread's place among `count` groups of `size` threads, which take a span's tiles in turn. A group is a
// block, or the threads of one row.
struct ThreadGroup {
  u32 rank;
  u32 size;
  u32 index;
  u32 count;
};

// Splits a run of elements into aligned packs of N, and the *edges*: the elements before the first pack and
// after the last. `head` of the edges come before.
template <int N, class Count>
struct Peel {
  u32 head;
  Count packs;
  u32 edges;

  // `start` is the first element's address, counted in elements.
  REDTUNE_DEVICE Peel(u32 start, Count count)
      : head(static_cast<u32>(lesser<Count>((0U - start) % N, count))),
        packs((count - head) / N),
        edges(static_cast<u32>(count - packs * N)) {}

  REDTUNE_DEVICE Count edge_position(u32 edge) const { return edge < head ? edge : edge + packs * N; }
};

template <class T>
REDTUNE_DEVICE u32 address_in_elements(const T* data) {
  return static_cast<u32>(reinterpret_cast<u64>(data) / sizeof(T));
}

// The aligned middle of a span.
template <class T, int N>
struct Packs {
  const Pack<T, N>* data;
  u64 count;
  i64 first_index;

  REDTUNE_DEVICE i64 index_of(u64 pack) const { return first_index + static_cast<i64>(pack * N); }
};

// Folds a span of any alignment: `walk(packs, accumulator)` folds the aligned middle, and the first thread
// group adds the edges.
template <int N, class Op, class T, class Walk>
REDTUNE_DEVICE StateOf<Op> fold_peeled(const Op& op, Span<T> span, ThreadGroup group, Walk walk) {
  const Peel<N, u64> peel(address_in_elements(span.data), span.count);
  const bool has_edge = N > 1 && group.index == 0 && group.rank < peel.edges;
  // The edge is loaded first, so that its latency overlaps that of the packs.
  const T edge = load_if(span.data + peel.edge_position(group.rank), has_edge);

  Accumulator<Op, T, N> accumulator;
  accumulator.start(op);
  walk(Packs<T, N>{reinterpret_cast<const Pack<T, N>*>(span.data + peel.head), peel.packs,
                   span.first_index + peel.head},
       accumulator);
  StateOf<Op> state = accumulator.state(1);
  const auto add_edge = [&](u32 i, T x) {
    state = op.combine(state, lift(op, x, span.first_index + static_cast<i64>(peel.edge_position(i))));
  };
  if (has_edge) {
    // The first edge stays outside the loop. Inside it, the compiler would copy `edge`, and so wait for it,
    // before the other loads start.
    add_edge(group.rank, edge);
    REDTUNE_NO_UNROLL
    for (u32 i = group.rank + group.size; i < peel.edges; i += group.size)
      add_edge(i, span.data[peel.edge_position(i)]);
  }
  return state;
}

// Adds a batch of packs to the accumulator, leaving out those for which `exists(i)` is false.
template <class Op, class Accumulator, class P, int Count, class Exists, class IndexOf>
REDTUNE_DEVICE void add_packs(const Op& op, Accumulator& accumulator, const P (&loaded)[Count], Exists exists,
                              IndexOf index_of) {
  if constexpr (has<probe::Addend, Op>) {
    // A sum adds the batch up without branches, and pays for one compensated addition in all.
    const auto sum_of = [&](u32 i) {
      const StateOf<Op> sum = lift_pack(op, loaded[i], index_of(i), 1);
      return exists(i) ? sum : op.identity();
    };
    StateOf<Op> sum = sum_of(0);
    REDTUNE_UNROLL
    for (u32 i = 1; i < Count; ++i) sum = op.combine(sum, sum_of(i));
    accumulator.running.add(op, sum);
  } else {
    REDTUNE_UNROLL
    for (u32 i = 0; i < Count; ++i) {
      if (exists(i)) accumulator.add(op, loaded[i], index_of(i), 1);
    }
  }
}

// The loads that one thread has in flight: packs `first`, `first + step` and so on of one tile. Neighbouring
// lanes load neighbouring packs, so a warp's loads coalesce.
template <class T, int N, int Unroll>
struct Batch {
  Pack<T, N> loaded[Unroll];
  u64 first;
  u32 left;  // Packs from `first` to the span's end, capped at 2^30.

  REDTUNE_DEVICE Batch(const Packs<T, N>& packs, u64 first, u32 step)
      : first(first),
        left(first < packs.count ? static_cast<u32>(lesser<u64>(packs.count - first, 1U << 30)) : 0) {
    REDTUNE_UNROLL
    for (u32 i = 0; i < Unroll; ++i) loaded[i] = load_if(packs.data + first + i * step, i * step < left);
  }

  template <class Op>
  REDTUNE_DEVICE void add_to(Accumulator<Op, T, N>& accumulator, const Op& op, const Packs<T, N>& packs,
                             u32 step) const {
    add_packs(
        op, accumulator, loaded, [&](u32 i) { return i == 0 || i * step < left; },
        [&](u32 i) { return packs.index_of(first + i * step); });
  }
};

// Folds this thread's part of the span in a grid-stride loop, by `Unroll` loads of N elements at a time.
template <int N, int Unroll, class Op, class T>
REDTUNE_DEVICE StateOf<Op> fold_span(const Op& op, Span<T> span, ThreadGroup group) {
  return fold_peeled<N>(op, span, group, [&](const Packs<T, N>& packs, Accumulator<Op, T, N>& accumulator) {
    const u64 tile = group.size * Unroll;
    REDTUNE_NO_UNROLL
    for (u64 first = group.index * tile + group.rank; first < packs.count; first += group.count * tile) {
      Batch<T, N, Unroll>(packs, first, group.size).add_to(accumulator, op, packs, group.size);
    }
  });
}

// As fold_span, for an aligned span of `packs` packs that the grid covers in a single pass. Such a launch may
// take only a microsecond, much of it one thread's instructions, so there is no loop and indices have 32
// bits.
template <int N, int Unroll, class Op, class T>
REDTUNE_DEVICE StateOf<Op> fold_tile(const Op& op, Span<T> span, ThreadGroup group, u32 packs) {
  const u32 first = group.index * group.size * Unroll + group.rank;
  Pack<T, N> loaded[Unroll];
  REDTUNE_UNROLL
  for (u32 i = 0; i < Unroll; ++i) {
    loaded[i] = load_if(reinterpret_cast<const Pack<T, N>*>(span.data) + (first + i * group.size),
                        first + i * group.size < packs);
  }
  const u32 tail = packs * N + first;
  const bool has_tail = first < static_cast<u32>(span.count) % N;
  const T last = load_if(span.data + tail, has_tail);

  Accumulator<Op, T, N, false> accumulator;
  accumulator.start(op);
  add_packs(
      op, accumulator, loaded, [&](u32 i) { return first + i * group.size < packs; },
      [&](u32 i) { return span.first_index + (first + i * group.size) * N; });
  const StateOf<Op> state = accumulator.state(1);
  return has_tail ? op.combine(state, lift(op, last, span.first_index + tail)) : state;
}

// As fold_span, but the next batch is loaded while this one is added.
template <int N, int Unroll, class Op, class T>
REDTUNE_DEVICE StateOf<Op> fold_span_prefetching(const Op& op, Span<T> span, ThreadGroup group) {
  return fold_peeled<N>(op, span, group, [&](const Packs<T, N>& packs, Accumulator<Op, T, N>& accumulator) {
    const u64 tile = group.size * Unroll;
    Batch<T, N, Unroll> batch(packs, group.index * tile + group.rank, group.size);
    REDTUNE_NO_UNROLL
    while (batch.left > 0) {
      const Batch<T, N, Unroll> next(packs, batch.first + group.count * tile, group.size);
      batch.add_to(accumulator, op, packs, group.size);
      batch = next;
    }
  });
}

// Folds this thread's part of a 2-D array with padding. block.x runs along a row, which `row_blocks`
// blocks share.
template <int N, int Unroll, class Op, class T>
REDTUNE_DEVICE StateOf<Op> fold_pitched(const Op& op, const T* input, const Args& args, Block block) {
  const u32& row_blocks = args.tile;
  const u64 band_rows = blockDim.y * blockDim.z;
  const u64 step = gridDim.x / row_blocks * band_rows;
  const ThreadGroup group{threadIdx.x, blockDim.x, blockIdx.x % row_blocks, row_blocks};
  Running<Op> running;
  running.start(op);
  REDTUNE_NO_UNROLL
  for (u64 row = blockIdx.x / row_blocks * band_rows + block.row; row < args.rows; row += step) {
    const Span<T> span{input + row * args.pitch, args.columns,
                       static_cast<i64>(args.first_index + row * args.columns)};
    running.add(op, fold_span<N, Unroll>(op, span, group));
  }
  return running.state();
}

}  // namespace redtune::detail
