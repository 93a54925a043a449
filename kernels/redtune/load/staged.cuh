// Brings a run of elements into shared memory with coalesced 16-byte copies, so that threads can then pick
// short or misaligned pieces out of it at no cost in memory traffic.
#pragma once

#include "redtune/load/span.cuh"

namespace redtune::detail {

// Starts the copy, as one group. `shared` and `global` must be equal modulo 16 bytes.
template <class T>
REDTUNE_DEVICE void stage(T* shared, const T* global, u32 count, u32 rank, u32 threads) {
  constexpr int n = pack_elements(sizeof(T));
  const Peel<n, u32> peel(address_in_elements(global), count);
  const u32 end = peel.head + peel.packs * n;
  REDTUNE_NO_UNROLL
  for (u32 i = peel.head + rank * n; i < end; i += threads * n) copy_async(shared + i, global + i);
  commit_copies();
  // There are fewer edges than a warp has threads.
  if (rank < peel.edges) shared[peel.edge_place(rank)] = global[peel.edge_place(rank)];
}

// Elements [first, first + count) of a 16-byte aligned stage.
template <class T>
struct Piece {
  const T* stage;
  u32 first;
  u32 count;
  i64 first_index;
};

inline constexpr u32 few_elements = 16;

// For a piece too short to be worth peeling.
template <class Op, class T>
REDTUNE_DEVICE StateOf<Op> fold_few(const Op& op, Piece<T> piece) {
  ShortRun<Op> run;
  run.start(op);
  const T* data = piece.stage + piece.first;
  REDTUNE_NO_UNROLL
  for (u32 i = 0; i < piece.count; i += 4) {
    REDTUNE_UNROLL
    for (u32 j = 0; j < 4; ++j) {
      if (i + j < piece.count) run.add(op, lift(op, data[i + j], piece.first_index + i + j));
    }
  }
  return run.state();
}

// The share of one of `lanes` threads, by reads of N elements.
template <int N, class Op, class T>
REDTUNE_DEVICE StateOf<Op> fold_piece(const Op& op, Piece<T> piece, u32 lane, u32 lanes) {
  const Peel<N, u32> peel(piece.first, piece.count);
  const T* data = piece.stage + piece.first;
  const auto* packs = reinterpret_cast<const Pack<T, N>*>(data + peel.head);
  Accumulator<Op, T, N> accumulator;
  accumulator.start(op);
  REDTUNE_NO_UNROLL
  for (u32 i = lane; i < peel.packs; i += lanes) {
    accumulator.add(op, Pack<T, N>(packs[i]), piece.first_index + peel.head + i * N, 1);
  }
  if (lane >= peel.edges) return accumulator.state(1);

  ShortRun<Op> run;
  run.start(op);
  run.add(op, accumulator.state(1));
  REDTUNE_NO_UNROLL
  for (u32 i = lane; i < peel.edges; i += lanes) {
    run.add(op, lift(op, data[peel.edge_place(i)], piece.first_index + peel.edge_place(i)));
  }
  return run.state();
}

}  // namespace redtune::detail
