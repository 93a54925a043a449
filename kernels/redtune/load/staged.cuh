// Brings a run of elements into shared memory with coalesced 16-byte copies, so that threads can then pick
// short or misaligned pieces out of it at no cost in memory traffic.
#pragma once

#include "redtune/load/span.cuh"

namespace redtune::detail {

// Calls `visit(i)` for up to four indices below `end`, `step` apart. It is unrolled so that their reads
// overlap.
template <class Visit>
REDTUNE_DEVICE void for_four(u32 first, u32 end, u32 step, Visit visit) {
  REDTUNE_UNROLL
  for (u32 j = 0; j < 4; ++j) {
    if (j == 0 || j * step < end - first) visit(first + j * step);
  }
}

// Copies `count` elements to shared memory; `shared` and `global` must be equal modulo 16 bytes. Every thread
// of the block must call this. It ends with a barrier, after which their earlier asynchronous copies are
// complete too.
template <class T>
REDTUNE_DEVICE void stage(T* shared, const T* global, u32 count, Block block) {
  constexpr int n = pack_elements(sizeof(T));
  const Peel<n, u32> peel(address_in_elements(global), count);
  copy_async(reinterpret_cast<uint4*>(shared + peel.head), reinterpret_cast<const uint4*>(global + peel.head),
             1, peel.packs, block.rank, block.threads);
  // There are fewer edges than a warp has threads.
  if (block.rank < peel.edges)
    shared[peel.edge_position(block.rank)] = global[peel.edge_position(block.rank)];
  await_copies();
  __syncthreads();
}

// A staged row or segment, or a part of one: elements [first, first + count) of the 16-byte aligned `stage`.
template <class T>
struct Piece {
  const T* stage;
  u32 first;
  u32 count;
  i64 first_index;
};

// A piece of up to this many elements is not worth peeling for 16-byte reads.
template <class T>
inline constexpr u32 max_short_piece = greater<u32>(16, 64 / sizeof(T)) - 1;

// A piece of up to this many is still faster read by words, unless the lanes' words conflict on banks.
template <class T>
inline constexpr u32 max_piece_by_words = max_short_piece<T> + (sizeof(T) == 1 ? 96 : 48);

// Reads a piece by packs of N at any alignment. Narrow elements are cut out of aligned words.
template <class T, int N>
struct PackReader {
  using Unit = Either<Pack<T, N>::packed, u32, T>;
  static constexpr u32 per_unit = Pack<T, N>::per_unit;
  static constexpr u32 units = Pack<T, N>::units;

  const Unit* start;
  u32 skew;

  REDTUNE_DEVICE explicit PackReader(Piece<T> piece)
      : start(reinterpret_cast<const Unit*>(piece.stage) + piece.first / per_unit),
        skew(piece.first % per_unit) {}

  // Only the first `count` elements of the pack are defined.
  REDTUNE_DEVICE Pack<T, N> read(const Unit* at, u32 count) const {
    const auto unit = [&](u32 i) { return i * per_unit < skew + count ? at[i] : Unit{}; };
    Pack<T, N> pack;
    REDTUNE_UNROLL
    for (u32 i = 0; i < units; ++i) {
      if constexpr (Pack<T, N>::packed) {
        pack.unit[i] = __funnelshift_r(unit(i), unit(i + 1), 8 * sizeof(T) * skew);
      } else {
        pack.unit[i] = unit(i);
      }
    }
    return pack;
  }
};

// Elements that fold_run reads at a time.
template <class T, bool Long>
inline constexpr u32 run_pack = (sizeof(T) == 1 ? 8 : 4) * (Long && sizeof(T) < 8 ? 2 : 1);

// Folds a piece in one thread, by words and without peeling. Unless `Long`, the piece must take a few dozen
// reads at most, since a float sum is then not compensated.
template <bool Long, class Op, class T>
REDTUNE_DEVICE StateOf<Op> fold_run(const Op& op, Piece<T> piece) {
  constexpr int n = run_pack<T, Long>;
  const PackReader<T, n> reader(piece);
  Accumulator<Op, T, n, Long> accumulator;
  accumulator.start(op);
  const auto* last = reader.start + piece.count / n * reader.units;
  const Pack<T, n> tail = reader.read(last, piece.count % n);
  const auto* at = reader.start;
  REDTUNE_NO_UNROLL
  for (u32 left = piece.count / n; left > 0; --left, at += reader.units, piece.first_index += n) {
    accumulator.add(op, reader.read(at, n), piece.first_index, 1);
  }
  return fold_last(op, accumulator, tail, piece.count % n, piece.first_index, 1);
}

// Folds the part of a piece that falls to one of `lanes` threads, by 16-byte reads.
template <class Op, class T>
REDTUNE_DEVICE StateOf<Op> fold_piece(const Op& op, Piece<T> piece, u32 lane, u32 lanes) {
  constexpr int n = pack_elements(sizeof(T));
  const Peel<n, u32> peel(piece.first, piece.count);
  const T* data = piece.stage + piece.first;
  const auto* packs = reinterpret_cast<const Pack<T, n>*>(data + peel.head);
  const auto index_of = [&](u32 pack) { return piece.first_index + peel.head + pack * n; };
  Accumulator<Op, T, n> accumulator;
  accumulator.start(op);
  REDTUNE_NO_UNROLL
  for (u32 first = lane; first < peel.packs; first += 4 * lanes) {
    if constexpr (has<probe::Addend, Op>) {
      // One compensated addition for the four.
      StateOf<Op> sum = op.identity();
      for_four(first, peel.packs, lanes,
               [&](u32 i) { sum = op.combine(sum, lift_pack(op, Pack<T, n>(packs[i]), index_of(i), 1)); });
      accumulator.running.add(op, sum);
    } else {
      for_four(first, peel.packs, lanes,
               [&](u32 i) { accumulator.add(op, Pack<T, n>(packs[i]), index_of(i), 1); });
    }
  }
  StateOf<Op> state = accumulator.state(1);
  if (peel.edges == 0) return state;
  REDTUNE_NO_UNROLL
  for (u32 side = lane; side < 2; side += lanes) {
    const u32 start = side == 0 ? 0 : peel.edge_position(peel.head);
    const u32 count = side == 0 ? peel.head : peel.edges - peel.head;
    state = op.combine(state, fold_run<false>(op, Piece<T>{piece.stage, piece.first + start, count,
                                                           piece.first_index + start}));
  }
  return state;
}

}  // namespace redtune::detail
