// A warp folds up to 32 pieces of shared memory at once, one for each lane. The lanes first fold the short
// ones alone, and then divide the few long ones among them, so that uneven lengths do not leave lanes idle.
#pragma once

#include "redtune/combine/shuffle.cuh"
#include "redtune/load/staged.cuh"

namespace redtune::detail {

// Lanes [first, end) work on the piece of lane `owner`.
struct LaneRange {
  u32 owner;
  u32 first;
  u32 end;
};

// Divides the warp among the lanes in the mask `owners`, in proportion to their `count`, which is 0 in other
// lanes. Returns the range that this lane belongs to. For an owner, `own_first` is where its own range
// starts.
REDTUNE_DEVICE LaneRange assign_lanes(u32 owners, u32 count, u32 lane, u32& own_first) {
  own_first = 0;
  if ((owners & (owners - 1)) == 0)
    return {static_cast<u32>(__ffs(static_cast<int>(owners))) - 1, 0, warp_threads};
  u32 prefix_sum = count;
  REDTUNE_UNROLL
  for (u32 gap = 1; gap < warp_threads; gap *= 2) {
    const u32 before = __shfl_up_sync(all_lanes, prefix_sum, gap);
    if (lane >= gap) prefix_sum += before;
  }
  // Each owner gets one lane, and the spare lanes are divided by the prefix sum of the counts.
  const float spare = static_cast<float>(warp_threads - __popc(owners)) + 0.5F;
  const float scale = __fdividef(spare, static_cast<float>(shuffle_from(prefix_sum, warp_threads - 1)));
  const auto lanes_for = [&](u32 elements, u32 pieces) {
    return static_cast<u32>(static_cast<float>(elements) * scale) + __popc(pieces);
  };
  own_first = lanes_for(prefix_sum - count, owners & ((1U << lane) - 1));
  const u32 own_end = lanes_for(prefix_sum, owners & ((2U << lane) - 1));
  u32 owner = 0;
  REDTUNE_UNROLL
  for (u32 gap = warp_threads / 2; gap > 0; gap /= 2) {
    if (shuffle_from(own_end, owner + gap - 1) <= lane) owner += gap;
  }
  return {owner, shuffle_from(own_first, owner), shuffle_from(own_end, owner)};
}

// Folds the pieces of the lanes in `owners` with the whole warp, as 32 parts of about the same length. Each
// owner gets its piece's state.
template <class Op, class T>
REDTUNE_DEVICE StateOf<Op> fold_long_pieces(const Op& op, Piece<T> piece, u32 owners, u32 lane) {
  u32 own_first;  // NOLINT(*-init-variables)
  const LaneRange range = assign_lanes(owners, (owners >> lane & 1) != 0 ? piece.count : 0, lane, own_first);
  const u32 count = shuffle_from(piece.count, range.owner);
  // A part is an odd number of words, so that the lanes of one piece read different banks.
  constexpr u32 word = greater<u32>(4 / sizeof(T), 1);
  const float words =
      __fdividef(static_cast<float>(count), static_cast<float>((range.end - range.first) * word));
  const u32 length = ((static_cast<u32>(words * 1.001F) + 1) | 1) * word;
  const u32 start = lesser((lane - range.first) * length, count);
  Piece<T> part{piece.stage, shuffle_from(piece.first, range.owner) + start, lesser(length, count - start),
                start};
  if constexpr (has<probe::IndexedLift, Op, T>)
    part.first_index += shuffle_from(piece.first_index, range.owner);

  StateOf<Op> state = fold_run<true>(op, part);
  REDTUNE_UNROLL
  for (u32 gap = 1; gap < warp_threads; gap *= 2) {
    const StateOf<Op> other = shuffle_from(state, lane + gap);
    if (lane + gap < range.end) state = op.combine(state, other);
  }
  return shuffle_from(state, own_first);
}

// Gives each lane the state of its own piece, which it folds alone unless that is among the few longest. With
// `Vectors`, pieces of medium length are peeled and read 16 bytes at a time. That is more code, but word
// reads of equally long pieces may all conflict on one bank.
template <bool Vectors, class Op, class T>
REDTUNE_DEVICE StateOf<Op> fold_pieces(const Op& op, Piece<T> piece, u32 lane) {
  constexpr int max_long_pieces = 12;
  const auto lanes_where = [](bool condition) { return __ballot_sync(all_lanes, condition ? 1 : 0); };
  u32 cutoff = max_short_piece<T>;
  u32 long_lanes = lanes_where(piece.count > cutoff);
  if (long_lanes == 0) return fold_run<false>(op, piece);

  const bool collide = __popc(long_lanes & lanes_where(piece.count * sizeof(T) % 32 == 0)) > max_long_pieces;
  if (lanes_where(piece.count > max_piece_by_words<T>) == 0) {
    cutoff = max_piece_by_words<T>;
    long_lanes = 0;
  }
  REDTUNE_NO_UNROLL
  while (__popc(long_lanes) > max_long_pieces) {
    cutoff = 2 * cutoff + 1;
    long_lanes = lanes_where(piece.count > cutoff);
  }
  Piece<T> alone = piece;
  if (piece.count > cutoff) alone.count = 0;
  StateOf<Op> state = op.identity();
  if (cutoff <= max_piece_by_words<T> && !(Vectors && collide)) {
    state = fold_run<false>(op, alone);
  } else if constexpr (Vectors) {
    state = fold_piece(op, alone, 0, 1);
  } else {
    state = fold_run<true>(op, alone);
  }
  if (long_lanes == 0) return state;
  const StateOf<Op> total = fold_long_pieces(op, piece, long_lanes, lane);
  return piece.count > cutoff ? total : state;
}

}  // namespace redtune::detail
