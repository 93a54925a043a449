#include "tuner/output/selection.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "runtime/errors.hpp"
#include "tuner/base/values.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/report/metrics.hpp"

namespace redtune::tuner {
namespace {

void omit_unless(WorkloadResult& result, const std::function<bool(size_t)>& is_kept) {
  std::vector<CandidateResult> kept;
  for (size_t i = 0; i < result.candidates.size(); ++i) {
    if (is_kept(i)) {
      kept.push_back(result.candidates[i]);
    } else {
      ++result.omitted[std::string(name_of(result.candidates[i].verdict))];
    }
  }
  result.candidates = std::move(kept);
}

void trim(WorkloadResult& result, size_t count) {
  const std::vector<CandidateResult>& all = result.candidates;
  std::vector<size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return std::pair(all[i].verdict, all[i].time_us); });
  std::vector<bool> kept(all.size());
  std::set<std::pair<std::string, Verdict>> kinds;
  for (size_t rank = 0; rank < order.size(); ++rank) {
    const CandidateResult& candidate = all[order[rank]];
    const bool first_of_its_kind = kinds.emplace(candidate.config.variant, candidate.verdict).second;
    kept[order[rank]] = first_of_its_kind || (rank < count && candidate.verdict == Verdict::ok) ||
                        is_winner(result, candidate);
  }
  omit_unless(result, [&](size_t i) -> bool { return kept[i]; });
}

}  // namespace

void keep_workloads(std::vector<Report>& reports, const std::string& prefix) {
  const std::string wanted = normalized(prefix.ends_with('/') ? prefix : prefix + '/');
  for (Report& report : reports) {
    std::erase_if(report.workloads, [&](const WorkloadResult& result) {
      return !normalized(result.name + '/').starts_with(wanted);
    });
  }
  std::erase_if(reports, [](const Report& report) { return report.workloads.empty(); });
  if (reports.empty()) {
    throw InputError(fmt::format(
        "no workload is named {} or starts so; without --workload, the table lists them", in_quotes(prefix)));
  }
}

void keep_fastest(Report& report, size_t count) {
  for (WorkloadResult& result : report.workloads) trim(result, count);
}

void keep_baseline(Report& report) {
  for (WorkloadResult& result : report.workloads) {
    omit_unless(result, [&](size_t i) { return is_winner(result, result.candidates[i]); });
    std::erase_if(result.variants, [&](const auto& variant) {
      return !result.best || variant.first != result.best->config.variant;
    });
    result.library_default.reset();
    result.current.reset();
    result.peers.clear();
    if (result.best) result.best->ties.clear();
  }
}

Report as_one_report(std::vector<Report> reports) {
  Report one = std::move(reports.front());
  for (Report& report : std::span(reports).subspan(1)) {
    if (report.device.name != one.device.name ||
        report.environment.warm_cache != one.environment.warm_cache) {
      throw InputError("this format describes one GPU and cache mode, and the reports have several");
    }
    one.replayed = one.replayed || report.replayed;
    one.workloads.append_range(report.workloads | std::views::as_rvalue);
  }
  std::set<std::string> names;
  for (const WorkloadResult& result : one.workloads) {
    if (names.insert(result.name).second) continue;
    throw InputError(
        fmt::format("this format holds a workload once, and {} is there twice", in_quotes(result.name)));
  }
  return one;
}

}  // namespace redtune::tuner
