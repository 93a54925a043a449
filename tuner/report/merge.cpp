#include "tuner/report/merge.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "tuner/base/text.hpp"
#include "tuner/base/values.hpp"

namespace redtune::tuner {
namespace {

using Complaints = std::vector<std::string>;

// What the parts must share. Not the driver, nor which card it was: those differ between a cluster's nodes.
std::map<std::string, std::string> provenance_of(const Report& report) {
  const Environment& environment = report.environment;
  return {{"GPU", report.device.name},
          {"source", report.replayed ? "replayed" : "measured"},
          {"redtune version", environment.redtune_version},
          {"toolkit", environment.toolkit},
          {"kernel source hash", environment.source_hash},
          {"cache mode", environment.warm_cache ? "warm" : "cold"},
          {"seed", std::to_string(environment.seed)},
          {"shard count", report.shard ? std::to_string(report.shard->count) : "none"},
          {"identity (program, suite, space and files)", report.shard ? report.shard->run_hash : "none"}};
}

// Foreign parts are those that differ from the most common origin.
void remove_foreign(std::vector<Part>& parts, Complaints& complaints) {
  std::map<std::map<std::string, std::string>, size_t> counts;
  for (const Part& part : parts) ++counts[provenance_of(part.report)];
  const Part& typical = *std::ranges::max_element(
      parts, {}, [&](const Part& part) { return counts[provenance_of(part.report)]; });
  const auto expected = provenance_of(typical.report);
  const std::string typical_file = typical.file;
  std::erase_if(parts, [&](const Part& part) {
    for (const auto& [what, value] : provenance_of(part.report)) {
      if (value == expected.at(what)) continue;
      complaints.push_back(fmt::format("{} is from another run: its {} is {}, but that of {} is {}",
                                       part.file, what, in_quotes(value), typical_file,
                                       in_quotes(expected.at(what))));
      return true;
    }
    return false;
  });
}

void check_shards(const std::vector<Part>& parts, u32 count, Complaints& complaints) {
  constexpr size_t most_named = 50;
  std::map<u32, std::vector<std::string>> files;
  for (const auto& [file, report] : parts) {
    const Shard shard = report.shard.value_or(Shard{});
    files[shard.index].push_back(file);
    if (shard.index < 1 || shard.index > count || shard.positions.size() != report.workloads.size()) {
      complaints.push_back(
          fmt::format("{} has a 'shard' field that does not fit its count or its workloads", file));
    }
  }
  for (const auto& [index, names] : files) {
    if (names.size() > 1)
      complaints.push_back(fmt::format("shard {}/{} is doubled: {}", index, count, fmt::join(names, ", ")));
  }
  std::vector<std::string> missing;
  for (u64 index = 1; index <= count && missing.size() <= most_named; ++index) {
    if (!files.contains(index))
      missing.push_back(missing.size() == most_named ? "and more" : fmt::format("{}/{}", index, count));
  }
  if (!missing.empty())
    complaints.push_back(
        fmt::format("missing shard{} {}", missing.size() == 1 ? "" : "s", fmt::join(missing, ", ")));
}

void check_names(const std::vector<Part>& parts, Complaints& complaints) {
  std::map<std::string, const Part*> holders;
  for (const Part& part : parts) {
    for (const WorkloadResult& result : part.report.workloads) {
      const Part* holder = holders.emplace(result.name, &part).first->second;
      if (holder != &part)
        complaints.push_back(
            fmt::format("{} is doubled: {}, {}", in_quotes(result.name), holder->file, part.file));
    }
  }
}

}  // namespace

Report merge_reports(std::vector<Part> parts) {
  Complaints complaints;
  remove_foreign(parts, complaints);
  if (const std::optional<Shard>& shard = parts.front().report.shard) {
    check_shards(parts, shard->count, complaints);
  } else {
    check_names(parts, complaints);
  }
  if (!complaints.empty())
    throw InputError(printable(fmt::format("cannot merge: {}", fmt::join(complaints, "; "))));

  std::ranges::stable_sort(parts, {},
                           [](const Part& part) { return part.report.shard ? part.report.shard->index : 0; });
  std::multimap<u32, WorkloadResult> ordered;
  for (auto& [file, report] : parts) {
    for (size_t i = 0; i < report.workloads.size(); ++i) {
      ordered.emplace(report.shard ? report.shard->positions[i] : 0, std::move(report.workloads[i]));
    }
  }
  const Report& first = parts.front().report;
  Report merged = {.replayed = first.replayed, .device = first.device, .environment = first.environment};
  for (auto& [position, result] : ordered) merged.workloads.push_back(std::move(result));
  return merged;
}

}  // namespace redtune::tuner
