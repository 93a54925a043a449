#include <algorithm>

#include "harness/catalog.hpp"
#include "tuner/output/benchmark_cases.hpp"
#include "tuner/output/page/sections.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/report/metrics.hpp"

namespace redtune::tuner::page {
namespace {

// Each variant's fastest config, the slowest first. The winner stands for its variant.
std::vector<CandidateResult> rungs_of(const WorkloadResult& result) {
  std::map<std::string, CandidateResult> fastest;
  const auto rank = [](const CandidateResult& candidate) {
    // Without a time, "hopeless" says more about a variant than "refused" does.
    return candidate.verdict == Verdict::ok ? std::pair(-100, candidate.time_us)
                                            : std::pair(-static_cast<int>(candidate.verdict), 0.0);
  };
  for (const CandidateResult& candidate : result.candidates) {
    const auto [entry, is_new] = fastest.try_emplace(candidate.config.variant, candidate);
    if (rank(candidate) < rank(entry->second)) entry->second = candidate;
  }
  if (result.best) fastest[result.best->config.variant] = winner_as_candidate(result);
  std::vector<CandidateResult> rungs;
  rungs.reserve(fastest.size());
  for (const auto& [variant, candidate] : fastest) rungs.push_back(candidate);
  std::ranges::stable_sort(rungs, std::greater(), rank);
  return rungs;
}

std::vector<Markup> time_cells(const Report& report, const WorkloadResult& result, const Markup& name,
                               double time_us) {
  const double share = percent_of_peak(report.device, gb_per_s(result, time_us)) / 100;
  return {name, cell(time_us, 2), markup("{} {:.1f}%", bar(share), 100 * share)};
}

Row row_of(const Report& report, const WorkloadResult& result, const CandidateResult& rung) {
  const std::optional<Config> known = harness::config_of(rung.config);
  const bool timed = rung.verdict == Verdict::ok;
  Markup name = markup("{}<small>{}</small>", rung.config.variant, known ? info(known->variant).summary : "");
  if (!rung.reason.empty()) {
    name +=
        markup("<small><i>{}: {}</i></small>", timed ? "may not win" : name_of(rung.verdict), rung.reason);
  }
  Row row = {timed ? time_cells(report, result, name, rung.time_us) : std::vector<Markup>{name, "-", "-"},
             is_winner(result, rung) ? "winner" : ""};
  const auto compiled = result.variants.find(rung.config.variant);
  row.cells.emplace_back(timed ? describe(rung.config).substr(rung.config.variant.size() + 1) : "");
  row.cells.emplace_back(timed && rung.occupancy > 0 ? cell(100 * rung.occupancy, 0, "%") : "-");
  row.cells.emplace_back(
      compiled == result.variants.end() ? "-" : std::to_string(compiled->second.limits.registers));
  return row;
}

}  // namespace

Markup ladder_section(const Report& report, const WorkloadResult& result) {
  std::vector<Row> rows;
  for (const CandidateResult& rung : rungs_of(result)) rows.push_back(row_of(report, result, rung));
  for (const auto& [subject, timing] : subjects_of(result)) {
    if (subject == "best" || subject == control_subject) continue;
    rows.push_back({time_cells(report, result, subject, timing->time_us), "comparison"});
    rows.back().cells.resize(6);
  }
  return markup(
      "<h3>The ladder</h3>\n<p>Each variant at its best, from the slowest to the fastest. Then, to compare, "
      "the "
      "library's untuned default, its peers, and the floor, a kernel that only moves the bytes.</p>\n{}",
      table({{"variant"},
             {"time µs", true},
             {"share of peak", true},
             {"launch"},
             {"occupancy", true},
             {"registers", true}},
            rows));
}

}  // namespace redtune::tuner::page
