// How a block reduces its share of the segments. It stages a *chunk* of elements and a *window* of offsets in
// shared memory at a time. A lane takes each segment in the chunk, and all threads work together on a long
// one.
//
// Whatever the offsets contain, every piece is clamped to the chunk, and each step advances or is the last.
#pragma once

#include "redtune/layouts/segment_chain.cuh"
#include "redtune/load/pieces.cuh"

namespace redtune::detail {

// Positions and segment numbers count from the start of the share, which the plan keeps short enough for 32
// bits.
template <bool Vectors, class T, class Op>
class ShareWalk {
 public:
  REDTUNE_DEVICE ShareWalk(const Args& args, const Op& op, const BlockShare& share, Block block)
      : args_(args),
        op_(op),
        share_(share),
        block_(block),
        partials_(*static_shared<Partials, 1>()),
        elements_(static_cast<int>(share.to.element - share.from.element)),
        last_segment_(static_cast<int>(share.to.segment - share.from.segment)),
        open_{0, static_cast<int>(lesser(share.from.segment_end, share.to.element) - share.from.element)},
        open_read_(static_cast<i64>(share.from.element - share.from.segment_begin)) {
    if (!share.runs_forward()) elements_ = last_segment_ = open_.end = 0;
    divide_shared_memory();
  }

  // Writes the results of the segments that end in the share, and posts the partial of the one that continues
  // past it. If the first began in an earlier share, its result is not written: its partial is returned to
  // thread 0.
  REDTUNE_DEVICE StateOf<Op> run(Slot<StateOf<Op>>* slot) {
    if (block_.rank == 0) partials_.carry.start(op_);
    REDTUNE_NO_UNROLL
    for (;;) {
      if (open_.end - position_ >= capacity_ / 2) fold_long();
      if (open_.segment == last_segment_ && position_ == elements_) break;
      const bool reads = fold_staged();
      const bool closes = combine_ends();
      if (!reads && !closes) break;
    }
    if (block_.rank != 0) return op_.identity();
    if (share_.to.earlier_blocks > 0) post_partial(slot, partials_.carry.state(), share_);
    return last_segment_ > 0 && share_.from.earlier_blocks > 0 ? partials_.first_segment : op_.identity();
  }

 private:
  // The first segment that is not yet complete. `end` may be too low, and is never past the share's end.
  struct OpenSegment {
    int segment;
    int end;
  };

  // The partials of segments that cross a chunk's ends. Lanes write `head` and `tail`, and thread 0 combines
  // them.
  struct Partials {
    StateOf<Op> head;           // Of the segment that was open when this step began.
    StateOf<Op> tail;           // Of the segment that is open when it ends.
    StateOf<Op> first_segment;  // Of the share's first, if an earlier block began it.
    Running<Op> carry;          // Of all that earlier steps read of the open segment.
    u32 head_count;
    u32 tail_count;
    OpenSegment open;
  };

  REDTUNE_DEVICE const T* input() const { return static_cast<const T*>(args_.input) + share_.from.element; }

  // Divides dynamic shared memory between the chunk and, after it, the window, in about the share's
  // proportions.
  REDTUNE_DEVICE void divide_shared_memory() {
    const u32& stage_bytes = args_.tile;
    const auto words = static_cast<float>(stage_bytes) * 0.25F;
    const float wanted = static_cast<float>(last_segment_) * 1.125F + 1;
    const float fraction = __fdividef(wanted, wanted + static_cast<float>(elements_) * (sizeof(T) / 4.0F));
    // Lengths may be uneven, so the window always has room for a run of short segments.
    const float window = greater(fraction, 0.0625F) * words;
    const auto lines = static_cast<int>(stage_bytes / 128);
    const int window_lines = lesser(static_cast<int>(window / 32) + 1, lines - 1);
    capacity_ = (lines - window_lines) * line_elements<T>;
    window_ = lesser(window_lines * 32, static_cast<int>(8 * fraction * words) + 64);
    // A warp takes fewer segments at a time if a chunk would leave other warps none.
    const float each = __fdividef(lesser(fraction * words, wanted), static_cast<float>(block_.warps()));
    warp_segments_ = static_cast<int>(lesser(each + 1, 32.0F));
  }

  // Folds the rest of the open segment with the whole block. That needs no offsets, so chunks take all of the
  // dynamic shared memory.
  REDTUNE_DEVICE void fold_long() {
    const u32& stage_bytes = args_.tile;
    Running<Op> running;
    running.start(op_);
    REDTUNE_NO_UNROLL
    while (position_ < open_.end) {
      const u32 start = address_in_elements(input() + position_) % line_elements<T>;
      const u32 count = lesser<u32>(stage_bytes / sizeof(T) - start, open_.end - position_);
      stage(dynamic_shared<T>() + start, input() + position_, count, block_);
      const Piece<T> piece{dynamic_shared<T>(), start, count, open_read_};
      running.add(op_, fold_piece(op_, piece, block_.rank, block_.threads));
      __syncthreads();
      open_read_ += count;
      position_ += static_cast<int>(count);
    }
    const StateOf<Op> state = shuffle_tree(op_, running.state(), block_);
    if (block_.rank == 0) partials_.carry.add(op_, state);
  }

  // Stages a window of offsets from the open segment on, and a new chunk if the last is used up, then folds
  // segments until either ends. Returns whether it read any element.
  REDTUNE_DEVICE bool fold_staged() {
    u32* bounds = reinterpret_cast<u32*>(dynamic_shared<T>() + capacity_);  // An offset's low word is enough.
    const int last = lesser(last_segment_ - open_.segment, window_ - 1);
    const u64 first_output = share_.from.segment + open_.segment;
    const u32 words = args_.offset_bytes / 4;
    copy_async(bounds, static_cast<const u32*>(args_.offsets) + first_output * words, words, last + 1,
               block_.rank, block_.threads);
    // Chunks end on cache lines, so only the two ends of a share can be misaligned.
    const bool refills = position_ >= origin_ + capacity_;
    if (refills)
      origin_ = position_ - static_cast<int>(address_in_elements(input() + position_) % line_elements<T>);
    const int start = position_ - origin_;  // Positions below count from the chunk's origin.
    const int staged = lesser(capacity_, elements_ - origin_);
    stage(dynamic_shared<T>() + start, input() + position_, refills ? staged - start : 0, block_);

    const u32 base = keep_in_register(static_cast<u32>(share_.from.element) + origin_);
    // Unsigned, so that an offset before the chunk counts as past it.
    const auto bound = [&](int segment) { return bounds[segment] - base; };
    const bool ends_share = open_.segment + last == last_segment_;
    const u32 limit =
        keep_in_register(lesser<u32>(staged, ends_share ? staged : greater<u32>(bound(last), start)));
    const auto lane = static_cast<int>(block_.lane());
    const int step = warp_segments_ * static_cast<int>(block_.warps());
    // Spare lanes start past the last segment, and so get empty pieces.
    int segment = lane < warp_segments_ ? static_cast<int>(block_.warp()) * warp_segments_ + lane : window_;
    REDTUNE_NO_UNROLL
    for (;; segment += step) {
      const u32 begin = segment == 0 ? start : bound(lesser(segment, last));
      const bool starts = segment <= last && begin <= limit;
      if (__ballot_sync(all_lanes, starts ? 1 : 0) == 0) break;
      const u32 end = segment < last ? bound(segment + 1) : limit + 1;
      const Piece<T> piece{dynamic_shared<T>(), starts ? begin : 0,
                           starts ? lesser(end - begin, limit - begin) : 0, segment == 0 ? open_read_ : 0};
      const StateOf<Op> state = fold_pieces<Vectors>(op_, piece, lane);
      if (starts && end <= limit && segment > 0) {
        emit(args_, op_, first_output + segment, state, piece.count);
      } else if (starts && end <= limit) {
        partials_.head = state;
        partials_.head_count = piece.count;
      } else if (starts) {
        partials_.tail = state;
        partials_.tail_count = piece.count;
        const u32 share_end = elements_ - origin_;
        const u32 unseen_end = ends_share ? share_end : limit;
        partials_.open = {open_.segment + segment,
                          origin_ + static_cast<int>(segment == last ? unseen_end : lesser(end, share_end))};
      }
    }
    position_ = origin_ + static_cast<int>(limit);
    __syncthreads();
    return static_cast<int>(limit) > start;
  }

  // Combines a step's first and last pieces with what earlier steps read of their segments. Returns whether a
  // segment ended.
  REDTUNE_DEVICE bool combine_ends() {
    const OpenSegment next = partials_.open;
    const bool closes = next.segment != open_.segment;
    if (block_.rank == 0) {
      Running<Op> carry = partials_.carry;
      if (closes) {
        const StateOf<Op> state = op_.combine(carry.state(), partials_.head);
        if (open_.segment == 0 && share_.from.earlier_blocks > 0) {
          partials_.first_segment = state;
        } else {
          emit(args_, op_, share_.from.segment + open_.segment, state, open_read_ + partials_.head_count);
        }
        carry.start(op_);
      }
      carry.add(op_, partials_.tail);
      partials_.carry = carry;
    }
    open_read_ = (closes ? 0 : open_read_) + partials_.tail_count;
    open_ = next;
    return closes;
  }

  const Args& args_;
  const Op& op_;
  const BlockShare& share_;
  Block block_;
  Partials& partials_;
  int elements_;      // Elements in the share.
  int last_segment_;  // The segment that is open at the share's end.
  OpenSegment open_;
  int position_ = 0;         // The first element that has not been read.
  int origin_ = -(1 << 30);  // The position at which the staged chunk starts.
  int capacity_ = 0;         // Elements in a chunk.
  int window_ = 0;           // Offsets in a window.
  int warp_segments_ = 0;    // Segments that a warp takes at a time.
  i64 open_read_;            // Elements read of the open segment, by any block.
};

}  // namespace redtune::detail
