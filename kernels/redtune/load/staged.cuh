// Brings a run of elements into shared memory with coalesced 16-byte copies, so that threads can then pick
// short or misaligned pieces out of it at no cost in memory traffic.
#pragma once

#include "redtune/load/span.cuh"

namespace redtune::detail {

// Calls `visit(i)` for up to four places below `end`. Unrolled, so that their reads overlap.
template <class Visit>
REDTUNE_DEVICE void for_four(u32 first, u32 end, u32 step, Visit visit) {
  REDTUNE_UNROLL
  for (u32 j = 0; j < 4; ++j) {
    if (j == 0 || j * step < end - first) visit(first + j * step);
  }
}

// Starts the copy, as one group. `shared` and `global` must be equal modulo 16 bytes.
template <class T>
REDTUNE_DEVICE void stage(T* shared, const T* global, u32 count, u32 rank, u32 threads) {
  constexpr int n = pack_elements(sizeof(T));
  const Peel<n, u32> peel(address_in_elements(global), count);
  const u32 end = peel.head + peel.packs * n;
  REDTUNE_NO_UNROLL
  for (u32 first = peel.head + rank * n; first < end; first += 4 * threads * n) {
    for_four(first, end, threads * n, [&](u32 i) { copy_async(shared + i, global + i); });
  }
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
  // Counts down, so that each element's test is against a constant.
  REDTUNE_NO_UNROLL
  for (int left = static_cast<int>(piece.count); left > 0; left -= 4, data += 4, piece.first_index += 4) {
    for_four(0, left, 1, [&](u32 i) { run.add(op, lift(op, data[i], piece.first_index + i)); });
  }
  return run.state();
}

// The share of one of `lanes` threads, by reads of N elements.
template <int N, class Op, class T>
REDTUNE_DEVICE StateOf<Op> fold_piece(const Op& op, Piece<T> piece, u32 lane, u32 lanes) {
  const Peel<N, u32> peel(piece.first, piece.count);
  const T* data = piece.stage + piece.first;
  const auto* packs = reinterpret_cast<const Pack<T, N>*>(data + peel.head);
  const auto index_of = [&](u32 pack) { return piece.first_index + peel.head + pack * N; };
  Accumulator<Op, T, N> accumulator;
  accumulator.start(op);
  REDTUNE_NO_UNROLL
  for (u32 first = lane; first < peel.packs; first += 4 * lanes) {
    if constexpr (has<probe::Addend, Op>) {
      // One compensated addition for the four.
      StateOf<Op> sum = op.identity();
      for_four(first, peel.packs, lanes,
               [&](u32 i) { sum = op.combine(sum, lift_pack(op, Pack<T, N>(packs[i]), index_of(i), 1)); });
      accumulator.running.add(op, sum);
    } else {
      for_four(first, peel.packs, lanes,
               [&](u32 i) { accumulator.add(op, Pack<T, N>(packs[i]), index_of(i), 1); });
    }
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
