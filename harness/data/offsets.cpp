#include "harness/data/offsets.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/data/pattern.hpp"
#include "harness/promise.hpp"
#include "runtime/errors.hpp"
#include "runtime/files/npy.hpp"
#include "runtime/heartbeat.hpp"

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

// A segment's length is in proportion to this.
double stress_weight(const StressLengths& stress, u64 segment, u64 bits) {
  using enum StressLengths::Kind;
  const auto count = static_cast<double>(stress.segments);
  const bool chosen = segment == stress.segments / 3;
  switch (stress.kind) {
    case one_huge: return chosen ? count : static_cast<double>(bits % 3);
    case one_only: return chosen ? 1 : 0;
    case heavy_tailed: return std::min(count, 0x1p53 / static_cast<double>((bits >> 11) + 1));
    case mostly_empty: return chosen || bits % 64 == 0 ? 1 : 0;
    default: return 1;
  }
}

std::vector<i64> stress_offsets(const StressLengths& stress, u64 elements, u64 seed) {
  const auto weight = [&](u64 i) { return stress_weight(stress, i, scramble(~seed, i)); };
  double total = 0;
  for (u64 i = 0; i < stress.segments; ++i) total += weight(i);
  const u64 used = stress.kind == StressLengths::Kind::part_used ? elements / 64 : elements;
  std::vector<i64> offsets = {0};
  offsets.reserve(stress.segments + 1);
  double sum = 0;
  for (u64 i = 0; i < stress.segments; ++i) {
    sum += weight(i);
    offsets.push_back(static_cast<i64>(sum / total * static_cast<double>(used)));
    if (i % 65536 == 0) ++heartbeat;
  }
  return offsets;
}

std::vector<i64> make_offsets(const Workload& workload, u64 seed) {
  const u64 elements = workload.shape.back();
  if (workload.stress.kind != StressLengths::Kind::none)
    return stress_offsets(workload.stress, elements, seed);
  if (workload.offsets_file.empty()) {
    return fill(elements, [&](u64 i) { return draw_length(workload.lengths, scramble(~seed, i)); });
  }
  if (!workload.input_file.empty()) {
    std::vector<i64> offsets = read_offsets(workload.offsets_file, elements);
    if (offsets.size() < 2)
      throw InputError(fmt::format("{}: it has no segment to time", workload.offsets_file));
    return offsets;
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

}  // namespace

std::vector<i64> draw_offsets(const Workload& workload, u64 seed) {
  std::vector<i64> offsets = make_offsets(workload, seed);
  check_promise(workload, longest_segment(offsets));
  return offsets;
}

}  // namespace redtune::harness
