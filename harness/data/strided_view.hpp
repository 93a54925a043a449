// Where a tensor workload's elements lie, straight from its shape, strides and axes. It shares no code with
// the library's view.hpp, which sorts and merges dimensions, so a mistake there gives a wrong result.
#pragma once

#include "harness/data/pattern.hpp"
#include "harness/user/device/redtune/own/serial_args.hpp"

namespace redtune::harness {

struct Workload;

// Offsets count elements from the one whose indices are all 0. An element's value is the pattern's at its
// offset less `lowest`, so positions that share an address agree.
struct StridedView {
  own::StridedAxes kept;
  own::StridedAxes reduced;
  own::StridedAxes stored;  // The axes that are not broadcast, by falling size of stride.
  i64 lowest = 0;           // The offsets addressed lie in [lowest, end).
  i64 end = 0;
  bool may_alias = false;  // If false, no two positions share an address.

  REDTUNE_INLINE u64 elements() const { return kept.size() * reduced.size(); }
  REDTUNE_INLINE u64 index_at(i64 offset) const { return static_cast<u64>(offset - lowest); }

  // The reduced axes must not be empty.
  REDTUNE_INLINE i64 spike_offset(const Pattern& pattern, u64 output) const {
    return kept.offset_of(output) + reduced.offset_of(pattern.spike_place(output, reduced.size()));
  }
};

// The workload must be a tensor that problem_of takes.
StridedView strided_view_of(const Workload& workload);

// One output's spike would show in others where addresses are shared, so there spikes are scattered by
// address, about one to an output. Any other pattern stays as it is.
Pattern suited_to(const StridedView& view, Pattern pattern);

}  // namespace redtune::harness
