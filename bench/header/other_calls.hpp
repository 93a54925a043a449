// Calls that a workload's header row may match, other than those on which the tuner tried its winner.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "harness/data/offsets.hpp"
#include "runtime/files/npy.hpp"
#include "tuner/report/report.hpp"
#include "tuner/storage/files.hpp"

namespace redtune::bench {

struct OtherCall {
  std::string name;
  harness::Workload workload;
};

// The workload's own lengths, but for one segment of a million elements. Its offsets go into `file`.
inline harness::Workload with_one_long_segment(harness::Workload workload,
                                               const std::filesystem::path& file) {
  std::vector<i64> offsets = harness::draw_offsets(workload, 1);
  const i64 begin = offsets[offsets.size() / 2];
  const i64 end = std::min(begin + 1'000'000, offsets.back());
  for (i64& offset : offsets) offset = offset > begin && offset < end ? end : offset;
  tuner::write_file_atomically(file, format_npy(Type::i64, {offsets.size()}, offsets.data()));
  workload.lengths = {};
  workload.offsets_file = file;
  return workload;
}

// For segments with no promise: other lengths, with the counts that were tuned.
inline std::vector<OtherCall> other_calls(const tuner::WorkloadResult& result,
                                          const std::filesystem::path& scratch_file) {
  using enum harness::StressLengths::Kind;
  const harness::Workload& workload = result.workload;
  if (workload.layout != Layout::segments || workload.longest != 0) return {};
  std::vector<OtherCall> calls = {{"one of a million", with_one_long_segment(workload, scratch_file)}};
  for (const auto& [kind, name] : {std::pair(even, "even"),
                                   {one_huge, "half in one"},
                                   {one_only, "all in one"},
                                   {heavy_tailed, "heavy-tailed"},
                                   {mostly_empty, "mostly empty"},
                                   {part_used, "1/64 used"}}) {
    calls.push_back({name, workload});
    calls.back().workload.stress = {kind, result.problem.rows};
  }
  return calls;
}

}  // namespace redtune::bench
