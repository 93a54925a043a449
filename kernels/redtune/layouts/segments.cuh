// One result a segment, in one launch. Each warp streams its share of the elements through two chunks of
// shared memory, and walks its segments 32 at a time, one a lane. Warps never wait for each other until the
// end, when the one in which a segment ends gathers that segment's earlier parts.
#pragma once

#include "redtune/combine/shuffle.cuh"
#include "redtune/finish/slots.cuh"
#include "redtune/layouts/segment_shares.cuh"
#include "redtune/load/staged.cuh"

namespace redtune::detail {

// Streams elements [begin, end) of `input`, with the next chunk always on its way.
template <class T>
class ChunkStream {
 public:
  REDTUNE_DEVICE ChunkStream(const T* input, int begin, int end, T* shared, int capacity, u32 lane)
      : input_(input), end_(end), shared_(shared), capacity_(capacity), lane_(lane) {
    request(0, 0, begin);
    request(capacity, capacity, 0);
    await();
  }

  // Whether the elements before `element` have all been in a chunk.
  REDTUNE_DEVICE bool reaches(int element) const { return element <= origin_ + capacity_; }

  REDTUNE_DEVICE void advance() {
    __syncwarp();
    request(half_, origin_ + 2 * capacity_, 0);
    origin_ += capacity_;
    half_ = capacity_ - half_;
    await();
  }

  // What the current chunk holds of [begin, end), whose first element has the index `lead`.
  REDTUNE_DEVICE Piece<T> piece_of(int begin, int end, i64 lead) const {
    const int first = place_of(begin - origin_);
    return {shared_, static_cast<u32>(half_ + first), static_cast<u32>(place_of(end - origin_) - first),
            lead + (origin_ + first - begin)};
  }

 private:
  REDTUNE_DEVICE int place_of(int distance) const { return greater(lesser(distance, capacity_), 0); }

  REDTUNE_DEVICE void request(int half, int origin, int skipped) const {
    stage(shared_ + half + skipped, input_ + origin + skipped, place_of(end_ - origin) - skipped, lane_,
          warp_threads);
  }

  REDTUNE_DEVICE static void await() {
    await_copies<1>();
    __syncwarp();
  }

  const T* input_;
  int end_;
  T* shared_;
  int capacity_;
  u32 lane_;
  int half_ = 0;    // Where the current chunk lies in `shared_`.
  int origin_ = 0;  // Its first element.
};

// Gives each lane the state of its own piece. A lane folds a short piece alone; the longest few, eight at
// most, each get a team of lanes, all at once.
template <int N, class Op, class T>
REDTUNE_DEVICE StateOf<Op> fold_pieces(const Op& op, Piece<T> piece, u32 lane) {
  constexpr u32 max_teams = 8;
  const auto longer_than = [&](u32 count) { return __ballot_sync(all_lanes, piece.count > count ? 1 : 0); };
  u32 long_ones = longer_than(few_elements);
  if (long_ones == 0) return fold_few(op, piece);

  u32 cutoff = few_elements;
  REDTUNE_NO_UNROLL
  while (static_cast<u32>(__popc(long_ones)) > max_teams) {
    cutoff *= 2;
    long_ones = longer_than(cutoff);
  }
  const bool is_long = piece.count > cutoff;
  Piece<T> alone = piece;
  if (is_long) alone.count = 0;
  const StateOf<Op> own = cutoff == few_elements ? fold_few(op, alone) : fold_piece<N>(op, alone, 0, 1);
  if (long_ones == 0) return own;

  const u32 teams = __popc(long_ones);
  const u32 team_bits = 5 - (teams > 1 ? 1 : 0) - (teams > 2 ? 1 : 0) - (teams > 4 ? 1 : 0);
  const u32 team_lanes = 1U << team_bits;
  u32 unclaimed = long_ones;
  REDTUNE_UNROLL
  for (u32 team = 1; team < max_teams; ++team) {
    if (team <= lane >> team_bits) unclaimed &= unclaimed - 1;
  }
  const u32 owner = (__ffs(static_cast<int>(unclaimed)) - 1) % warp_threads;
  Piece<T> shared{piece.stage, shuffle_from(piece.first, owner), shuffle_from(piece.count, owner), 0};
  if (unclaimed == 0) shared.count = 0;
  if constexpr (has<probe::IndexedLift, Op, T>) shared.first_index = shuffle_from(piece.first_index, owner);
  const auto part = fold_piece<pack_elements(sizeof(T))>(op, shared, lane & (team_lanes - 1), team_lanes);
  const u32 own_team = __popc(long_ones & ((1U << lane) - 1));
  const auto total =
      shuffle_from(combine_lanes(op, part, team_lanes), (own_team << team_bits) % warp_threads);
  return is_long ? total : own;
}

// Emits the segments that lie wholly in the share, and posts the start of the one that goes on past it.
// Returns, in lane 0, the share's part of its first segment. The plan keeps shares short enough for places
// within one to be 32-bit; they count from a cache line, so that only the end chunks have edges.
template <int N, class T, class Op>
REDTUNE_DEVICE StateOf<Op> walk_share(const Args& args, const Op& op, const WarpShare& share,
                                      Slot<StateOf<Op>>* carry, Block block) {
  constexpr int lookahead = 8 * warp_threads;
  const u32 lane = block.lane();
  const T* start = static_cast<const T*>(args.input) + share.from.element;
  const u32 skipped = address_in_elements(start) % (128 / sizeof(T));
  const u32 base = static_cast<u32>(share.from.element) - skipped;
  const auto stop = static_cast<u32>(share.to.element);
  const auto ending = static_cast<int>(share.to.segment - share.from.segment);  // Segments that end here.
  // Groups start early, where their results fill whole cache lines.
  const auto early = static_cast<int>(share.from.segment % warp_threads);
  const u32 offset_words = args.offset_bytes / 4;
  const u32* ends = static_cast<const u32*>(args.offsets) + (share.from.segment + 1) * offset_words;
  // Past the last to end here, the first segment holds the carry and the rest nothing.
  const auto end_of = [&](int segment) { return segment < ending ? ends[segment * offset_words] : stop; };
  // Many groups' offsets at a time: memory is slow at scattered reads of one line.
  const auto prefetch_ends = [&](int first) {
    const int segment = first + static_cast<int>(lane * (lookahead / warp_threads));
    if (segment >= 0 && segment < ending) prefetch_to_l2(ends + segment * offset_words);
  };

  int segment = static_cast<int>(lane) - early;
  u32 next_end = segment < 0 ? base + skipped : end_of(segment);
  prefetch_ends(-early);
  const auto capacity = static_cast<int>(args.tile / sizeof(T));
  int group_end = static_cast<int>(skipped);
  ChunkStream<T> chunks(start - skipped, group_end, static_cast<int>(stop - base),
                        dynamic_shared<T>() + block.warp() * 2 * capacity, capacity, lane);
  StateOf<Op> opening = op.identity();
  REDTUNE_NO_UNROLL
  for (int group = -early; group <= ending; group += warp_threads, segment += warp_threads) {
    const auto end = static_cast<int>(next_end - base);
    next_end = end_of(segment + warp_threads);
    if ((group + early) % lookahead == 0) prefetch_ends(group + lookahead);
    const int before = __shfl_up_sync(all_lanes, end, 1);
    const int begin = lane == 0 ? group_end : before;
    group_end = __shfl_sync(all_lanes, end, warp_threads - 1);
    const auto lead = static_cast<i64>(segment == 0 ? share.from.element - share.from.segment_begin : 0);

    Running<Op> running;
    running.start(op);
    REDTUNE_NO_UNROLL
    for (;; chunks.advance()) {
      running.add(op, fold_pieces<N>(op, chunks.piece_of(begin, end, lead), lane));
      if (chunks.reaches(group_end)) break;
    }
    const StateOf<Op> state = running.state();
    if (segment > 0 && segment < ending) {
      emit(args, op, share.from.segment + segment, state, end - begin);
    } else if (segment == 0 && ending > 0) {
      opening = state;
    } else if (segment == ending && share.to.into_segment > 0) {
      post(carry, state);
    }
  }
  opening = shuffle_from(opening, early);
  return lane == 0 ? opening : op.identity();
}

// N is how many elements a lane reads at a time when it works alone.
template <int N, class T, class Op>
REDTUNE_DEVICE void reduce_segments(const Args& args, const Op& op, Block block) {
  const u64 warp = u64{blockIdx.x} * block.warps() + block.warp();
  const Offsets offsets{args.offsets, args.offset_bytes};
  const u32 weight = segment_weight(sizeof(T), args.offset_bytes, sizeof(ResultOf<Op>));
  const WarpShare share =
      find_share(offsets, args.rows, weight, warp, u64{gridDim.x} * block.warps(), block.lane());
  const u64 first = share.from.segment;
  if (first == args.rows) return;

  auto* slot = reinterpret_cast<Slot<StateOf<Op>>*>(args.zeroed) + warp;
  if (block.lane() == 0) prefetch_to_l2(slot);
  StateOf<Op> state = walk_share<N, T>(args, op, share, slot, block);
  if (first == share.to.segment) return;
  state = gather(op, state, slot - share.carriers, share.carriers, block.lane(), warp_threads);
  state = combine_lanes(op, state, share.carriers);
  if (block.lane() == 0) emit(args, op, first, state, offsets[first + 1] - share.from.segment_begin);
}

}  // namespace redtune::detail
