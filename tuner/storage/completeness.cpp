#include "tuner/storage/completeness.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "runtime/errors.hpp"
#include "tuner/base/text.hpp"
#include "tuner/report/disturbance.hpp"
#include "tuner/report/metrics.hpp"
#include "tuner/storage/files.hpp"
#include "tuner/storage/report_json.hpp"

namespace redtune::tuner {
namespace {

using Names = std::vector<std::string>;
using Winners = std::set<std::pair<std::string, std::string>>;  // By GPU and workload.

std::string list_of(const Names& names) {
  const auto shown = std::span(names).first(std::min<size_t>(names.size(), 5));
  const std::string rest = fmt::format(" and {} more", names.size() - shown.size());
  return printable(fmt::format("{}{}", fmt::join(shown, ", "), shown.size() < names.size() ? rest : ""));
}

Winners winners_in(std::span<const Report> reports) {
  Winners winners;
  for (const Report& report : reports) {
    for (const WorkloadResult& result : report.workloads) {
      if (result.best) winners.emplace(report.device.name, result.name);
    }
  }
  return winners;
}

bool has_disturbed_samples(const Report& report) {
  return std::ranges::any_of(report.workloads, [&](const WorkloadResult& result) {
    return !disturbance_in(result, report.device).empty();
  });
}

Names shard_gaps(std::span<const Report> reports) {
  std::map<std::tuple<std::string, std::string, u32>, std::set<u32>> runs;
  for (const Report& report : reports) {
    if (const auto& shard = report.shard)
      runs[{report.device.name, shard->run_hash, shard->count}].insert(shard->index);
  }
  Names gaps;
  for (const auto& [run, indices] : runs) {
    if (const u32 count = std::get<2>(run); indices.size() < count)
      gaps.push_back(fmt::format("only {} of a run's {} shards", indices.size(), count));
  }
  return gaps;
}

}  // namespace

Trouble trouble_of(const WorkloadResult& result) {
  if (result.best) return Trouble::none;
  const auto any = [&](Verdict verdict) { return count_verdict(result, verdict) > 0; };
  if (any(Verdict::wrong) || any(Verdict::faulted) || any(Verdict::hung)) return Trouble::all_wrong;
  return any(Verdict::ok) ? Trouble::bad_input : Trouble::cannot_measure;
}

Trouble trouble_of(const Report& report) {
  Trouble gravest = Trouble::none;
  for (const WorkloadResult& result : report.workloads) gravest = std::max(gravest, trouble_of(result));
  return gravest;
}

int exit_status(Trouble trouble, bool written) {
  if (trouble == Trouble::none && !written) trouble = Trouble::cannot_measure;
  constexpr std::array statuses = {0, 2, 3, 1};
  return statuses.at(static_cast<size_t>(trouble));
}

std::string gaps_in(std::span<const Report> reports) {
  const Winners winners = winners_in(reports);
  Names lacking;
  for (const Report& report : reports) {
    for (const WorkloadResult& result : report.workloads) {
      if (!winners.contains({report.device.name, result.name})) lacking.push_back(result.name);
    }
  }
  Names gaps = shard_gaps(reports);
  if (!lacking.empty()) gaps.push_back("no winner for " + list_of(lacking));
  return fmt::to_string(fmt::join(gaps, "; "));
}

std::string loss_in_replacing(const std::string& path, const Report& report, bool may_drop_workloads) {
  if (!has_contents_to_lose(path)) return "";
  const bool complete = trouble_of(report) == Trouble::none;
  Report old;
  try {
    old = read_report(path);
  } catch (const InputError&) {
    return complete ? "" : "the new results are incomplete";
  }
  const Winners old_winners = winners_in({&old, 1});
  if (old_winners.empty()) return "";
  if (report.replayed && !old.replayed) return "its times are measured, and the new ones replayed";
  if (has_disturbed_samples(report) && !has_disturbed_samples(old))
    return "the new times were disturbed, and its own were not";
  if (complete && may_drop_workloads) return "";
  const Winners winners = winners_in({&report, 1});
  Names lost;
  for (const auto& winner : old_winners) {
    if (!winners.contains(winner)) lost.push_back(winner.second);
  }
  if (lost.empty()) return "";
  return fmt::format("the new results lack its winner for {} on {}", list_of(lost),
                     printable(old.device.name));
}

void check_no_loss(const std::string& path, const Report& report, bool may_drop_workloads) {
  const std::string loss = loss_in_replacing(path, report, may_drop_workloads);
  if (loss.empty()) return;
  throw InputError(fmt::format("will not replace {}: {}; name another file, or delete it first", path, loss));
}

bool write_unless_worse(const Report& report, const std::string& path) {
  const std::string loss = loss_in_replacing(path, report, true);
  write_report(report, loss.empty() ? path : spare_path(path));
  if (!loss.empty())
    fmt::print(stderr, "redtune: {} is kept, since {}; this report is {}\n", path, loss, spare_path(path));
  return loss.empty();
}

}  // namespace redtune::tuner
