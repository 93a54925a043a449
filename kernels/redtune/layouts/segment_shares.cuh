// Divides segments among blocks in nearly equal *shares*, whatever their lengths, as merge path does. Think
// of the work as one line on which each segment takes its elements, and then `weight` more for its offset and
// its result. A share is a stretch of that line between two *cuts*. Only a long segment has a cut inside it.
//
// Nothing has checked the offsets. Whatever they contain, the search ends, and its cut lies within the input
// and close before its target. Only offsets that never decrease make the cuts of different blocks agree.
#pragma once

#include "redtune/load/span.cuh"

namespace redtune::detail {

// Segment offsets of 4 or 8 bytes each.
struct Offsets {
  const void* data;
  u32 bytes;

  // A 4-byte offset is read twice and masked. With a branch on the width, the compiler would wait for one
  // offset before it loads the next.
  REDTUNE_DEVICE u64 operator[](u64 i) const {
    const u32* words = static_cast<const u32*>(data) + i * (bytes / 4);
    const u32 wide = bytes / 8;
    return words[0] | u64{words[wide] & (0U - wide)} << 32;
  }
};

// A point on the line: the segments before `segment` are complete, and so are the elements before `element`.
struct Cut {
  u64 segment;
  u64 element;
  u64 segment_begin;
  u64 segment_end;     // Equals `segment_begin` if the search did not read it.
  u32 earlier_blocks;  // How many blocks before the cut have a part of `segment`.
};

// The search's bounds: two segments between which the cut must lie, and their offsets.
struct Bracket {
  u64 low;
  u64 high;
  u64 low_offset;
  u64 high_offset;

  // One step of the search, in which each lane brings one segment, in rising order. The first lane past the
  // target gives the high end, and the lane before it the low end. Offsets are clamped, so the new bracket
  // lies within the old one and still contains the target.
  REDTUNE_DEVICE void narrow(u64 segment, u64 offset, u32 weight, u64 target) {
    offset = lesser(greater(offset, low_offset), high_offset);
    const u32 past = __ballot_sync(all_lanes, offset + segment * weight > target ? 1 : 0);
    const int count = __popc(~past & (past - 1));
    const auto take = [&](int lane, u64& to_segment, u64& to_offset) {
      to_segment = __shfl_sync(all_lanes, segment, lane);
      to_offset = __shfl_sync(all_lanes, offset, lane);
    };
    if (count > 0) take(count - 1, low, low_offset);
    if (count < static_cast<int>(warp_threads)) take(count, high, high_offset);
    high_offset = greater(high_offset, low_offset);
  }
};

// A cut may fall short of its target by 1 / cut_slack of a share, which spares the search its last steps.
inline constexpr u32 cut_slack = 8;

// The segment that a lane probes first. The probes surround the place where the cut would be if all segments
// were equally long, densely near it and sparsely farther out. For even lengths this one step finds the cut.
REDTUNE_DEVICE u64 first_probe(u64 segments, double fraction, double share_segments, u32 lane) {
  const float side = static_cast<float>(lane) - 15.0F;
  const float spread = (1 + side * side * 0.08F) * static_cast<float>(share_segments) / (2 * cut_slack);
  const double place = static_cast<double>(segments) * fraction + side * greater(spread, 1.0F);
  return lesser(static_cast<u64>(greater(place, 0.0)), segments);
}

// Finds where share `index` of `shares` begins. A whole warp calls this, and narrows the bracket 32-fold with
// each round of loads.
REDTUNE_DEVICE Cut find_cut(Offsets offsets, u64 segments, u64 elements, u32 weight, u32 index, u32 shares,
                            u32 lane) {
  const double part = 1.0 / shares;
  u64 segment = first_probe(segments, index * part, static_cast<double>(segments) * part, lane);
  u64 offset = offsets[segment];
  Bracket at{0, segments, lesser(offsets[0], elements), lesser(offsets[segments], elements)};
  at.high_offset = greater(at.high_offset, at.low_offset);
  const u64 line = at.high_offset - at.low_offset + segments * weight;
  const u64 length = static_cast<u64>(static_cast<double>(line) * part) + 2;
  const u64 target = at.low_offset + index * length;
  at.narrow(segment, offset, weight, target);
  // This test comes after the first step, or the compiler would delay that probe until both end offsets are
  // loaded.
  if (index * length >= line) return {segments, at.high_offset, at.high_offset, at.high_offset, 0};
  REDTUNE_NO_UNROLL
  for (;;) {
    const u64 span = at.high - at.low;
    const bool close = index == 0 || at.high_offset - at.low_offset + span * weight <= length / cut_slack;
    if (close || span == 1) {
      const u64 into = close ? 0 : target - at.low * weight - at.low_offset;
      return {at.low, lesser(at.low_offset + into, at.high_offset), at.low_offset,
              span == 1 ? at.high_offset : at.low_offset,
              into == 0 ? 0 : static_cast<u32>((into - 1) / length) + 1};
    }
    segment = lesser(at.low + (span + warp_threads - 1) / warp_threads * (lane + 1), at.high);
    offset = offsets[segment];
    at.narrow(segment, offset, weight, target);
  }
}

// Elements in a cache line.
template <class T>
inline constexpr int line_elements = 128 / sizeof(T);

struct BlockShare {
  Cut from;
  Cut to;
  u32 chain_blocks;  // Earlier blocks to gather from; see segment_chain.cuh.

  // False only with bad offsets. Such a share is not read.
  REDTUNE_DEVICE bool runs_forward() const {
    return from.segment <= to.segment && from.element <= to.element;
  }

  // Whether one segment enters from the block before and continues into the next.
  REDTUNE_DEVICE bool passes_through() const {
    return from.earlier_blocks > 0 && to.segment == from.segment &&
           to.earlier_blocks == from.earlier_blocks + 1;
  }
};

// Finds the block's two cuts, a warp for each, and returns them in shared memory. Every thread of the block
// must call this.
template <class T>
REDTUNE_DEVICE BlockShare& find_share(const T* input, Offsets offsets, u64 segments, u64 elements, u32 weight,
                                      Block block) {
  BlockShare& share = *static_shared<BlockShare, 1>();
  REDTUNE_NO_UNROLL
  for (u32 side = block.warp(); side < 2; side += block.warps()) {
    Cut cut = find_cut(offsets, segments, elements, weight, blockIdx.x + side, gridDim.x, block.lane());
    // Inside a segment the cut moves back to a cache line's start, so that two blocks do not load the same
    // line.
    cut.element -= lesser<u64>(address_in_elements(input + cut.element) % line_elements<T>,
                               cut.element - cut.segment_begin);
    if (block.lane() == 0) (side == 0 ? share.from : share.to) = cut;
    if (block.lane() == 0 && side == 0) share.chain_blocks = cut.earlier_blocks;
  }
  __syncthreads();
  return share;
}

}  // namespace redtune::detail
