#include "harness/data/strided_view.hpp"

#include <algorithm>
#include <cstdlib>

#include "harness/workload.hpp"

namespace redtune::harness {
namespace {

static_assert(own::StridedAxes::most >= max_dimensions);

std::vector<i64> strides_of(const Workload& workload) {
  if (!workload.strides.empty()) return workload.strides;
  std::vector<i64> strides(workload.shape.size(), 1);
  for (size_t axis = strides.size(); axis-- > 1;)
    strides[axis - 1] = strides[axis] * static_cast<i64>(workload.shape[axis]);
  return strides;
}

}  // namespace

StridedView strided_view_of(const Workload& workload) {
  const std::vector<i64> strides = strides_of(workload);
  const i64 rank = std::ssize(workload.shape);
  StridedView view;
  std::vector<std::pair<u64, i64>> stored;
  for (i64 axis = 0; axis < rank; ++axis) {
    const u64 extent = workload.shape[axis];
    if (extent == 1) continue;  // Its stride means nothing.
    const bool reduces =
        std::ranges::any_of(workload.axes, [&](i64 given) { return given == axis || given == axis - rank; });
    (reduces ? view.reduced : view.kept).append(extent, strides[axis]);
    if (strides[axis] != 0) stored.emplace_back(extent, strides[axis]);
  }
  if (view.elements() == 0) {
    view.stored.append(0, 0);
    return view;
  }

  view.end = 1;
  std::ranges::sort(stored, {}, [](const auto& axis) { return std::abs(axis.second); });
  for (const auto& [extent, stride] : stored) {
    view.may_alias = view.may_alias || std::abs(stride) < view.end - view.lowest;
    (stride < 0 ? view.lowest : view.end) += stride * static_cast<i64>(extent - 1);
  }
  for (size_t i = stored.size(); i-- > 0;) view.stored.append(stored[i].first, stored[i].second);
  view.may_alias = view.may_alias || view.stored.size() < view.elements();
  return view;
}

Pattern suited_to(const StridedView& view, Pattern pattern) {
  if (!view.may_alias || pattern.kind != Pattern::Kind::spike) return pattern;
  u64 addresses = 1;  // Of one output, at most.
  for (u32 i = 0; i < view.reduced.count; ++i)
    addresses *= view.reduced.strides[i] == 0 ? 1 : view.reduced.extents[i];
  pattern.kind = Pattern::Kind::scattered;
  pattern.spike_period = std::max<u64>(std::min(addresses, view.index_at(view.end)), 2);
  return pattern;
}

}  // namespace redtune::harness
