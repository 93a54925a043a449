// Deals segments to warps in equal shares, whatever their lengths. Think of the work as one line on which
// each segment takes its elements and then `weight` more for its offset and its result; a warp's share is a
// stretch of that line, and may begin and end inside a segment.
#pragma once

#include "redtune/block.cuh"

namespace redtune::detail {

struct Offsets {
  const void* data;
  u32 bytes;

  REDTUNE_DEVICE u64 operator[](u64 i) const {
    const u32* words = static_cast<const u32*>(data) + i * (bytes / 4);
    return words[0] | u64{bytes == 8 ? words[1] : 0} << 32;
  }
  REDTUNE_DEVICE void prefetch(u64 i) const { prefetch_to_l2(static_cast<const char*>(data) + i * bytes); }
};

// A point on the line: the segments before `segment` are complete, and so are the elements before `element`.
struct Cut {
  u64 segment;
  u64 element;
  u64 segment_begin;  // The offset of `segment`.
  u64 into_segment;   // How far along the line the point is past the segment's start.
};

// Narrows down a cut 32-fold with each trip to memory.
class CutSearch {
 public:
  // `target` is a point on the line, plus the first offset.
  REDTUNE_DEVICE CutSearch(u64 target, u64 segments, u64 begin, u64 end, u32 weight)
      : target_(target), high_(segments), low_offset_(begin), high_offset_(end), weight_(weight) {
    if (target >= end + segments * weight) {
      target_ = end + segments * weight;
      low_ = segments;
      low_offset_ = end;
    }
  }

  REDTUNE_DEVICE bool done() const { return high_ - low_ <= 1; }

  // The segment that a lane looks at. The last lane's is `high_`, which starts past the target.
  REDTUNE_DEVICE u64 probe(u32 lane) const {
    return lesser(low_ + (high_ - low_ + warp_threads - 1) / warp_threads * (lane + 1), high_);
  }

  REDTUNE_DEVICE void narrow(u32 lane, u64 offset) {
    if (done()) return;
    const u32 passed = __popc(__ballot_sync(all_lanes, offset + probe(lane) * weight_ <= target_ ? 1 : 0));
    const u64 below = __shfl_sync(all_lanes, offset, static_cast<int>(passed - 1) & 31);
    high_offset_ = __shfl_sync(all_lanes, offset, static_cast<int>(passed));
    const u64 high = probe(passed);
    if (passed > 0) {
      low_ = probe(passed - 1);
      low_offset_ = below;
    }
    high_ = high;
  }

  REDTUNE_DEVICE Cut cut() const {
    const u64 into_segment = target_ - low_ * weight_ - low_offset_;
    return {low_, lesser(low_offset_ + into_segment, high_offset_), low_offset_, into_segment};
  }

 private:
  u64 target_;
  u64 low_ = 0;
  u64 high_;
  u64 low_offset_;
  u64 high_offset_;
  u32 weight_;
};

struct WarpShare {
  Cut from;
  Cut to;
  u32 carriers;  // The warps just before this one that hold a part of its first segment.
};

// Every lane gets the same answer.
REDTUNE_DEVICE WarpShare find_share(Offsets offsets, u64 segments, u32 weight, u64 warp, u64 warps,
                                    u32 lane) {
  // The first probes do not depend on the two ends, so they share their trip to memory.
  offsets.prefetch(lesser((segments + warp_threads - 1) / warp_threads * (lane + 1), segments));
  const u64 begin = offsets[0];
  const u64 end = offsets[segments];
  const u64 length = (end - begin + segments * weight + warps - 1) / warps;
  CutSearch from(begin + warp * length, segments, begin, end, weight);
  CutSearch to(begin + (warp + 1) * length, segments, begin, end, weight);
  REDTUNE_NO_UNROLL
  while (!from.done() || !to.done()) {
    const u64 from_offset = offsets[from.probe(lane)];
    const u64 to_offset = offsets[to.probe(lane)];
    from.narrow(lane, from_offset);
    to.narrow(lane, to_offset);
  }
  const Cut first = from.cut();
  return {first, to.cut(), static_cast<u32>((first.into_segment + length - 1) / length)};
}

}  // namespace redtune::detail
