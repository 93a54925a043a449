#include "tuner/output/table.hpp"

#include <fmt/format.h>

#include "tuner/base/statistics.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/report/metrics.hpp"

namespace redtune::tuner {
namespace {

// Over the workloads that have the figure.
std::optional<double> geometric_mean(const Report& report, const auto& figure) {
  std::vector<double> values;
  for (const WorkloadResult& result : report.workloads) {
    if (const std::optional<double> value = figure(result)) values.push_back(*value);
  }
  return values.empty() ? std::nullopt : std::optional(geometric_mean_of(values));
}

std::optional<double> speedup_on_cub(const WorkloadResult& result) { return speedup_on(result, "cub"); }

std::vector<std::string> row_of(const Report& report, const WorkloadResult& result) {
  if (!result.best) return {result.name, "no winner", "-", "-", "-", "-", "-"};
  const double time_us = result.best->timing.time_us;
  const double rate = gb_per_s(result, time_us);
  return {result.name,
          describe(result.best->config),
          cell(time_us, 2),
          cell(rate, rate < 100 ? 1 : 0),
          cell(percent_of_peak(report.device, rate), 1),
          cell(time_over_floor(result), 2),
          cell(speedup_on_cub(result), 2, "x")};
}

std::string verdict_counts(const Report& report) {
  size_t total = 0;
  std::vector<std::string> parts;
  for (const auto& [verdict, count] : count_verdicts(report)) {
    total += count;
    parts.push_back(fmt::format("{} {}", count, verdict == Verdict::ok ? "measured" : name_of(verdict)));
  }
  if (total == 0) return "No configs are listed.";
  return fmt::format("{} config{}: {}.", total, total == 1 ? "" : "s", fmt::join(parts, ", "));
}

}  // namespace

Sheet summarise(const Report& report) {
  Sheet sheet;
  sheet.title = fmt::format("{}, peak {:.0f} GB/s, {} cache{}", report.device.name,
                            report.device.peak_gb_per_s, cache_name(report.environment.warm_cache),
                            report.replayed ? ", replayed from a recording" : "");
  sheet.table.columns = {
      {"workload"},        {"best config"},        {"time µs", true},        {"GB/s", true},
      {"% of peak", true}, {"time / floor", true}, {"speed-up on CUB", true}};
  sheet.notes.push_back(verdict_counts(report));
  if (report.environment.warm_cache)
    sheet.notes.emplace_back("Data in a warm cache can exceed the memory's peak.");
  for (const WorkloadResult& result : report.workloads) {
    sheet.table.rows.push_back(row_of(report, result));
    for (const std::string& warning : result.warnings) {
      sheet.notes.push_back(fmt::format("Warning for {}: {}", result.name, warning));
    }
  }
  if (report.workloads.size() > 1) {
    sheet.table.rows.push_back({"geometric mean", "", "", "", "",
                                cell(geometric_mean(report, time_over_floor), 2),
                                cell(geometric_mean(report, speedup_on_cub), 2, "x")});
  }
  return sheet;
}

std::string render_table(const Report& report) { return as_text(summarise(report)); }
std::string render_markdown(const Report& report) { return as_markdown(summarise(report)); }

}  // namespace redtune::tuner
