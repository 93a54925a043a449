// A block's way through its share of the segments. It stages a chunk of elements and a window of offsets at a
// time, with a lane for each segment, and with all its threads on a long one.
//
// Whatever the offsets hold, every piece is cut to the chunk, and each step moves on or is the last.
#pragma once

#include "redtune/layouts/segment_chain.cuh"
#include "redtune/load/pieces.cuh"

namespace redtune::detail {

// The plan keeps shares short enough for places and segments within one to be 32-bit.
template <bool Vectors, class T, class Op>
class ShareWalk {
 public:
  REDTUNE_DEVICE ShareWalk(const Args& args, const Op& op, const BlockShare& share, Block block)
      : args_(args),
        op_(op),
        share_(share),
        block_(block),
        notes_(*static_shared<Notes, 1>()),
        stop_(static_cast<int>(share.to.element - share.from.element)),
        last_(static_cast<int>(share.to.segment - share.from.segment)),
        open_{0, static_cast<int>(lesser(share.from.segment_end, share.to.element) - share.from.element)},
        done_(static_cast<i64>(share.from.element - share.from.segment_begin)) {
    if (!share.runs_forward()) stop_ = last_ = open_.end = 0;
    divide_stage();
  }

  // Emits the segments that end in the share, and posts the part of the one that goes on past it. If the
  // first began in an earlier share, it is not emitted: its part is returned to thread 0.
  REDTUNE_DEVICE StateOf<Op> run(Slot<StateOf<Op>>* slot) {
    if (block_.rank == 0) notes_.carry.start(op_);
    REDTUNE_NO_UNROLL
    for (;;) {
      if (open_.end - place_ >= capacity_ / 2) fold_long();
      if (open_.segment == last_ && place_ == stop_) break;
      const bool reads = fold_staged();
      const bool closes = settle();
      if (!reads && !closes) break;
    }
    if (block_.rank != 0) return op_.identity();
    if (share_.to.carriers > 0) post_part(slot, notes_.carry.state(), share_);
    return last_ > 0 && share_.from.carriers > 0 ? notes_.opening : op_.identity();
  }

 private:
  // The first segment that is not complete. Its end may be given too low, and is never past the share's.
  struct Open {
    int segment;
    int end;
  };

  // What lanes leave for thread 0, and what it keeps.
  struct Notes {
    StateOf<Op> head;  // What was staged of the segment that was open before,
    StateOf<Op> tail;  // and of the one that is open after.
    StateOf<Op> opening;
    Running<Op> carry;  // What has been read of the open segment.
    u32 head_count;
    u32 tail_count;
    Open open;
  };

  REDTUNE_DEVICE const T* input() const { return static_cast<const T*>(args_.input) + share_.from.element; }

  // Shared memory holds a chunk of elements and then a window of offsets, in about the share's proportions.
  REDTUNE_DEVICE void divide_stage() {
    const auto words = static_cast<float>(args_.tile) * 0.25F;
    const float wanted = static_cast<float>(last_) * 1.125F + 1;
    const float fraction = __fdividef(wanted, wanted + static_cast<float>(stop_) * (sizeof(T) / 4.0F));
    // A mean says little of uneven lengths, so there is always room for a run of short segments.
    const float window = greater(fraction, 0.0625F) * words;
    const auto lines = static_cast<int>(args_.tile / 128);
    const int window_lines = lesser(static_cast<int>(window / 32) + 1, lines - 1);
    capacity_ = (lines - window_lines) * line_elements<T>;
    window_ = lesser(window_lines * 32, static_cast<int>(8 * fraction * words) + 64);
    // A warp takes fewer segments at a time if a chunk would leave other warps none.
    const float each = __fdividef(lesser(fraction * words, wanted), static_cast<float>(block_.warps()));
    group_ = static_cast<int>(lesser(each + 1, 32.0F));
  }

  // The whole block folds the rest of the open segment. It needs no offsets, so chunks take all of the room.
  REDTUNE_DEVICE void fold_long() {
    Running<Op> running;
    running.start(op_);
    REDTUNE_NO_UNROLL
    while (place_ < open_.end) {
      const u32 start = address_in_elements(input() + place_) % line_elements<T>;
      const u32 count = lesser<u32>(args_.tile / sizeof(T) - start, open_.end - place_);
      stage(dynamic_shared<T>() + start, input() + place_, count, block_);
      const Piece<T> piece{dynamic_shared<T>(), start, count, done_};
      running.add(op_, fold_piece(op_, piece, block_.rank, block_.threads));
      __syncthreads();
      done_ += count;
      place_ += static_cast<int>(count);
    }
    const StateOf<Op> state = shuffle_tree(op_, running.state(), block_);
    if (block_.rank == 0) notes_.carry.add(op_, state);
  }

  // Stages the offsets from the open segment's on, and a new chunk if the last is used up. Goes on until
  // either ends. Returns whether it read any element.
  REDTUNE_DEVICE bool fold_staged() {
    u32* bounds = reinterpret_cast<u32*>(dynamic_shared<T>() + capacity_);  // An offset's low word is enough.
    const int last = lesser(last_ - open_.segment, window_ - 1);
    const u64 first_output = share_.from.segment + open_.segment;
    const u32 words = args_.offset_bytes / 4;
    copy_async(bounds, static_cast<const u32*>(args_.offsets) + first_output * words, words, last + 1,
               block_.rank, block_.threads);
    // Chunks end on cache lines, so only a share's ends have edges.
    const bool refills = place_ >= origin_ + capacity_;
    if (refills)
      origin_ = place_ - static_cast<int>(address_in_elements(input() + place_) % line_elements<T>);
    const int start = place_ - origin_;  // From here on, places count from the chunk's origin.
    const int staged = lesser(capacity_, stop_ - origin_);
    stage(dynamic_shared<T>() + start, input() + place_, refills ? staged - start : 0, block_);

    const u32 base = pinned(static_cast<u32>(share_.from.element) + origin_);
    // Unsigned, so that an offset before the chunk counts as past it.
    const auto bound = [&](int segment) { return bounds[segment] - base; };
    const bool ends_share = open_.segment + last == last_;
    const u32 limit = pinned(lesser<u32>(staged, ends_share ? staged : greater<u32>(bound(last), start)));
    const auto lane = static_cast<int>(block_.lane());
    const int step = group_ * static_cast<int>(block_.warps());
    // Spare lanes are past the last segment.
    int segment = lane < group_ ? static_cast<int>(block_.warp()) * group_ + lane : window_;
    REDTUNE_NO_UNROLL
    for (;; segment += step) {
      const u32 begin = segment == 0 ? start : bound(lesser(segment, last));
      const bool starts = segment <= last && begin <= limit;
      if (__ballot_sync(all_lanes, starts ? 1 : 0) == 0) break;
      const u32 end = segment < last ? bound(segment + 1) : limit + 1;
      const Piece<T> piece{dynamic_shared<T>(), starts ? begin : 0,
                           starts ? lesser(end - begin, limit - begin) : 0, segment == 0 ? done_ : 0};
      const StateOf<Op> state = fold_pieces<Vectors>(op_, piece, lane);
      if (starts && end <= limit && segment > 0) {
        emit(args_, op_, first_output + segment, state, piece.count);
      } else if (starts && end <= limit) {
        notes_.head = state;
        notes_.head_count = piece.count;
      } else if (starts) {
        notes_.tail = state;
        notes_.tail_count = piece.count;
        const u32 share_end = stop_ - origin_;
        const u32 unseen_end = ends_share ? share_end : limit;
        notes_.open = {open_.segment + segment,
                       origin_ + static_cast<int>(segment == last ? unseen_end : lesser(end, share_end))};
      }
    }
    place_ = origin_ + static_cast<int>(limit);
    __syncthreads();
    return static_cast<int>(limit) > start;
  }

  // Joins the first and last staged pieces to what came before them. Returns whether a segment ended.
  REDTUNE_DEVICE bool settle() {
    const Open next = notes_.open;
    const bool closes = next.segment != open_.segment;
    if (block_.rank == 0) {
      Running<Op> carry = notes_.carry;
      if (closes) {
        const StateOf<Op> state = op_.combine(carry.state(), notes_.head);
        if (open_.segment == 0 && share_.from.carriers > 0) {
          notes_.opening = state;
        } else {
          emit(args_, op_, share_.from.segment + open_.segment, state, done_ + notes_.head_count);
        }
        carry.start(op_);
      }
      carry.add(op_, notes_.tail);
      notes_.carry = carry;
    }
    done_ = (closes ? 0 : done_) + notes_.tail_count;
    open_ = next;
    return closes;
  }

  const Args& args_;
  const Op& op_;
  const BlockShare& share_;
  Block block_;
  Notes& notes_;
  int stop_;  // The share's elements.
  int last_;  // The segment that is open at its end.
  Open open_;
  int place_ = 0;            // The first element that has not been read.
  int origin_ = -(1 << 30);  // The place that the chunk in shared memory starts with.
  int capacity_ = 0;         // Elements in a chunk.
  int window_ = 0;           // Offsets in a window.
  int group_ = 0;            // Segments that a warp takes at a time.
  i64 done_;                 // How many of the open segment's elements have been read, here or before.
};

}  // namespace redtune::detail
