// Cuts a batch into the groups of arrays that share their launches. No CUDA calls.
#pragma once

#include <cstring>
#include <vector>

#include "redtune/batch/table.hpp"
#include "redtune/defaults.hpp"

namespace redtune {

constexpr bool serves_batches(const VariantInfo& variant) {
  return serves(variant, Layout::whole) && serves(variant, Layout::rows);
}

inline Config default_batch_config(const Problem& problem) {
  return detail::span_config(problem, detail::default_threads);
}

struct BatchGroup {
  u64 first = 0;
  u64 arrays = 0;
  u64 longest = 0;

  Problem problem(const OperatorTraits& traits) const {
    return {Layout::rows, arrays, longest, detail::no_pitch, 0, 0, traits};
  }

  // A Batched<Op>, from an Op with its type erased.
  std::vector<char> parameter(const std::vector<ArrayEntry>& batch, const void* op, size_t op_bytes) const {
    constexpr size_t table_bytes = sizeof(Batched<char>::arrays);
    std::vector<char> bytes(table_bytes + round_up(op_bytes, alignof(ArrayEntry)));
    std::memcpy(bytes.data(), batch.data() + first, arrays * sizeof(ArrayEntry));
    std::memcpy(bytes.data() + table_bytes, op, op_bytes);
    return bytes;
  }
};

// Each array of a group gets as many blocks as any other, so a group ends before most would stand idle.
inline std::vector<BatchGroup> group_arrays(const std::vector<ArrayEntry>& batch) {
  constexpr u64 short_array = 16384;  // One block is soon done with this many elements.
  constexpr u64 worst_imbalance = 4;
  std::vector<BatchGroup> groups;
  u64 elements = 0;
  for (u64 i = 0; i < batch.size(); ++i) {
    const u64 count = batch[i].count;
    elements += greater(count, short_array);
    if (groups.empty() || groups.back().arrays == max_launch_arrays ||
        greater(groups.back().longest, count) * (groups.back().arrays + 1) / worst_imbalance > elements) {
      groups.push_back({i, 0, 0});
      elements = greater(count, short_array);
    }
    ++groups.back().arrays;
    groups.back().longest = greater(groups.back().longest, count);
  }
  return groups;
}

// Calls `run(problem, parameter, results)` for each group, until one returns a status other than zero.
template <class Run>
auto for_each_group(const std::vector<ArrayEntry>& batch, const OperatorTraits& traits, const void* op,
                    size_t op_bytes, void* output, Run run) {
  using Status = decltype(run(Problem{}, op, output));
  for (const BatchGroup& group : group_arrays(batch)) {
    const Status status = run(group.problem(traits), group.parameter(batch, op, op_bytes).data(),
                              detail::advance(output, group.first * traits.result_bytes));
    if (status != Status{}) return status;
  }
  return Status{};
}

}  // namespace redtune
