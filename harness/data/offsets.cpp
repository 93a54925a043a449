#include "harness/data/offsets.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/data/pattern.hpp"
#include "harness/errors.hpp"
#include "harness/heartbeat.hpp"
#include "harness/npy.hpp"

namespace redtune::harness {
namespace {

u64 draw_length(const LengthLaw& law, u64 bits) {
  if (law.kind != LengthLaw::Kind::pareto) return law.min + bits % (law.max - law.min + 1);
  const double uniform = static_cast<double>((bits >> 11) + 1) * 0x1p-53;
  return static_cast<u64>(std::min(static_cast<double>(law.min) / uniform, static_cast<double>(law.max)));
}

template <class Length>
std::vector<i64> fill(u64 elements, Length length) {
  // A sample tells how many there will be, before any memory is taken.
  constexpr u64 sample = 65536;
  double sampled = 0;
  u64 drawn = 0;
  while (sampled < static_cast<double>(elements) &&
         (drawn < sample || (sampled == 0 && drawn < sample << 10))) {
    sampled += static_cast<double>(length(drawn++));
  }
  const double count =
      elements == 0 ? 0 : static_cast<double>(elements) / sampled * static_cast<double>(drawn);
  if (count > static_cast<double>(max_segments)) {
    throw InputError(
        fmt::format("these lengths take more than {} segments to fill {} elements", max_segments, elements));
  }
  std::vector<i64> offsets = {0};
  offsets.reserve(static_cast<size_t>(count * 1.05) + 2);
  for (u64 end = 0, i = 0; end < elements; ++i) {
    end += std::min(length(i), elements - end);
    offsets.push_back(static_cast<i64>(end));
    if (i % sample == 0) ++heartbeat;
  }
  return offsets;
}

}  // namespace

std::vector<i64> draw_offsets(const Workload& workload, u64 seed) {
  const u64 elements = workload.shape.back();
  if (workload.offsets_file.empty()) {
    return fill(elements, [&](u64 i) { return draw_length(workload.lengths, scramble(~seed, i)); });
  }
  const std::vector<i64> given = read_offsets(workload.offsets_file);
  if (given.front() == given.back()) {
    throw InputError(
        fmt::format("{}: all its segments are empty, so they fill no shape", workload.offsets_file));
  }
  return fill(elements, [&](u64 i) {
    const u64 segment = i % (given.size() - 1);
    return static_cast<u64>(given[segment + 1] - given[segment]);
  });
}

}  // namespace redtune::harness
