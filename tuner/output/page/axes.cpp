#include <algorithm>
#include <array>
#include <set>
#include <unordered_map>

#include "tuner/report/describe.hpp"

#include "tuner/base/statistics.hpp"
#include "tuner/output/page/sections.hpp"
#include "tuner/report/metrics.hpp"

namespace redtune::tuner::page {
namespace {

constexpr std::array axis_names = {"variant", "block", "grid",      "shared bytes",
                                   "streams", "chunk", "parameters"};
using Values = std::array<std::string, axis_names.size()>;

Values values_of(const harness::Candidate& config) {
  return {config.variant,
          describe(config.block),
          describe(config.grid),
          describe_count(config.shared_bytes),
          std::to_string(config.streams),
          config.chunk_bytes == 0 ? "" : describe_count(config.chunk_bytes),
          config.parameters};
}

struct Timed {
  Values values;
  double time_us;
};

// Slowest over fastest, for each set of configs that differ only along `axis`. Holding the others still keeps
// an axis from being blamed for the company that its values keep.
std::vector<double> spreads_along(const std::vector<Timed>& configs, size_t axis) {
  std::unordered_map<std::string, std::vector<double>> sets;
  for (const auto& [values, time_us] : configs) {
    std::string others;
    for (size_t i = 0; i < values.size(); ++i) others += (i == axis ? "" : values.at(i)) + '\n';
    sets[others].push_back(time_us);
  }
  std::vector<double> spreads;
  for (const auto& [others, times_us] : sets) {
    if (times_us.size() > 1) spreads.push_back(std::ranges::max(times_us) / std::ranges::min(times_us));
  }
  return spreads;
}

Row row_of(const WorkloadResult& result, const std::vector<Timed>& configs, size_t axis) {
  std::set<std::string_view> values;
  for (const Timed& config : configs) values.insert(config.values.at(axis));
  Row row = {{axis_names.at(axis), "-", "-", std::to_string(values.size()), "0",
              result.best ? values_of(result.best->config).at(axis) : "-"}};
  const std::vector<double> spreads = spreads_along(configs, axis);
  if (spreads.empty()) return row;
  const double typical = median_of(spreads);
  // The share of the slowest one's time that the right value saves.
  row.cells[1] = markup("{} {:.2f}x", bar(1 - 1 / typical), typical);
  row.cells[2] = cell(std::ranges::max(spreads), 2, "x");
  row.cells[4] = std::to_string(spreads.size());
  return row;
}

}  // namespace

Markup axes_section(const WorkloadResult& result) {
  std::vector<Timed> configs;
  for (const CandidateResult& candidate : result.candidates) {
    if (candidate.time_us > 0) configs.push_back({values_of(candidate.config), candidate.time_us});
  }
  std::vector<Row> rows;
  rows.reserve(axis_names.size());
  for (size_t axis = 0; axis < axis_names.size(); ++axis) {
    const std::string_view name = axis_names.at(axis);
    if (name == "chunk" && result.workload.memory == Memory::device) continue;
    if (name != "parameters" || result.workload.kernel) rows.push_back(row_of(result, configs, axis));
  }
  return markup(
      "<h3>How much each axis matters</h3>\n<p>The slowest time over the fastest, within each set of timed "
      "configs "
      "that differ in that axis alone.</p>\n{}",
      table(
          {{"axis"}, {"median", true}, {"largest", true}, {"values", true}, {"sets", true}, {"the winner's"}},
          rows));
}

}  // namespace redtune::tuner::page
