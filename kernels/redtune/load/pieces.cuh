// A warp folds up to 32 pieces of a stage at once, whatever their lengths.
#pragma once

#include "redtune/combine/shuffle.cuh"
#include "redtune/load/staged.cuh"

namespace redtune::detail {

// Lanes [first, end) work on the piece of lane `owner`.
struct Crew {
  u32 owner;
  u32 first;
  u32 end;
};

// Gives each lane in `owners` a crew in proportion to its `count`, which is 0 in the others. `own_first` is
// where an owner's crew starts.
REDTUNE_DEVICE Crew form_crews(u32 owners, u32 count, u32 lane, u32& own_first) {
  own_first = 0;
  if ((owners & (owners - 1)) == 0)
    return {static_cast<u32>(__ffs(static_cast<int>(owners))) - 1, 0, warp_threads};
  u32 through = count;
  REDTUNE_UNROLL
  for (u32 gap = 1; gap < warp_threads; gap *= 2) {
    const u32 before = __shfl_up_sync(all_lanes, through, gap);
    if (lane >= gap) through += before;
  }
  // Each owner has one lane for sure.
  const float spare = static_cast<float>(warp_threads - __popc(owners)) + 0.5F;
  const float scale = __fdividef(spare, static_cast<float>(shuffle_from(through, warp_threads - 1)));
  const auto lanes_for = [&](u32 elements, u32 crews) {
    return static_cast<u32>(static_cast<float>(elements) * scale) + __popc(crews);
  };
  own_first = lanes_for(through - count, owners & ((1U << lane) - 1));
  const u32 own_end = lanes_for(through, owners & ((2U << lane) - 1));
  u32 owner = 0;
  REDTUNE_UNROLL
  for (u32 gap = warp_threads / 2; gap > 0; gap /= 2) {
    if (shuffle_from(own_end, owner + gap - 1) <= lane) owner += gap;
  }
  return {owner, shuffle_from(own_first, owner), shuffle_from(own_end, owner)};
}

// The lanes in `owners` get their pieces' states. Those are cut into 32 parts of about the same length.
template <class Op, class T>
REDTUNE_DEVICE StateOf<Op> fold_by_crews(const Op& op, Piece<T> piece, u32 owners, u32 lane) {
  u32 own_first;  // NOLINT(*-init-variables)
  const Crew crew = form_crews(owners, (owners >> lane & 1) != 0 ? piece.count : 0, lane, own_first);
  const u32 count = shuffle_from(piece.count, crew.owner);
  // An odd number of words, so that a crew's lanes fall on different banks.
  constexpr u32 word = greater<u32>(4 / sizeof(T), 1);
  const float words =
      __fdividef(static_cast<float>(count), static_cast<float>((crew.end - crew.first) * word));
  const u32 length = ((static_cast<u32>(words * 1.001F) + 1) | 1) * word;
  const u32 start = lesser((lane - crew.first) * length, count);
  Piece<T> part{piece.stage, shuffle_from(piece.first, crew.owner) + start, lesser(length, count - start),
                start};
  if constexpr (has<probe::IndexedLift, Op, T>)
    part.first_index += shuffle_from(piece.first_index, crew.owner);

  StateOf<Op> state = fold_run<true>(op, part);
  REDTUNE_UNROLL
  for (u32 gap = 1; gap < warp_threads; gap *= 2) {
    const StateOf<Op> other = shuffle_from(state, lane + gap);
    if (lane + gap < crew.end) state = op.combine(state, other);
  }
  return shuffle_from(state, own_first);
}

// Gives each lane the state of its own piece. A lane folds it alone unless it is among the few longest.
// With `Vectors`, pieces of middling length are peeled and read 16 bytes at a time: that is more code, but
// words of equally long pieces may all fall on one bank.
template <bool Vectors, class Op, class T>
REDTUNE_DEVICE StateOf<Op> fold_pieces(const Op& op, Piece<T> piece, u32 lane) {
  constexpr int most_crews = 12;
  const auto lanes_where = [](bool condition) { return __ballot_sync(all_lanes, condition ? 1 : 0); };
  u32 cutoff = few_elements<T>;
  u32 long_ones = lanes_where(piece.count > cutoff);
  if (long_ones == 0) return fold_run<false>(op, piece);

  const bool collide = __popc(long_ones & lanes_where(piece.count * sizeof(T) % 32 == 0)) > most_crews;
  if (lanes_where(piece.count > most_by_words<T>) == 0) {
    cutoff = most_by_words<T>;
    long_ones = 0;
  }
  REDTUNE_NO_UNROLL
  while (__popc(long_ones) > most_crews) {
    cutoff = 2 * cutoff + 1;
    long_ones = lanes_where(piece.count > cutoff);
  }
  Piece<T> alone = piece;
  if (piece.count > cutoff) alone.count = 0;
  StateOf<Op> state = op.identity();
  if (cutoff <= most_by_words<T> && !(Vectors && collide)) {
    state = fold_run<false>(op, alone);
  } else if constexpr (Vectors) {
    state = fold_piece(op, alone, 0, 1);
  } else {
    state = fold_run<true>(op, alone);
  }
  if (long_ones == 0) return state;
  const StateOf<Op> total = fold_by_crews(op, piece, long_ones, lane);
  return piece.count > cutoff ? total : state;
}

}  // namespace redtune::detail
