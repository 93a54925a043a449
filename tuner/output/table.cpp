#include "tuner/output/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "tuner/base/statistics.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/report/metrics.hpp"

namespace redtune::tuner {
namespace {

using Result = const WorkloadResult&;

// A column of numbers. `of` is asked only of a workload that has a winner.
struct Figure {
  std::string title;
  std::function<std::optional<double>(Result)> of;
  int decimals = 2;
  std::string_view suffix;
  bool is_ratio = true;  // So that its geometric mean says something.
};

// Users' kernels lead with what tuning gained, and with what is left to gain.
std::vector<Figure> figures_of(const Report& report) {
  const auto time_us = [](Result result) { return result.best->timing.time_us; };
  const auto rate = [=](Result result) { return gb_per_s(result, time_us(result)); };
  const Figure time = {"time µs", time_us, 2, "", false};
  const Figure floor = {"time / floor", time_over_floor};
  const Figure cub = {"speed-up on CUB", [](Result result) { return speedup_on(result, "cub"); }, 2, "x"};
  if (std::ranges::any_of(report.workloads,
                          [](Result result) { return result.workload.kernel.has_value(); })) {
    return {{"gain on current", gain_on_current, 2, "x"},
            floor,
            {"time / built-in", [&](Result result) { return time_over_built_in(report, result); }},
            time,
            cub};
  }
  return {
      time,
      {"GB/s", rate, 0, "", false},
      {"% of peak", [&report, rate](Result result) { return percent_of_peak(report.device, rate(result)); },
       1, "", false},
      floor,
      cub};
}

std::string cell_of(const Figure& figure, std::optional<double> value) {
  return cell(value, figure.decimals == 0 && value < 100 ? 1 : figure.decimals, figure.suffix);
}

std::vector<std::string> row_of(Result result, const std::vector<Figure>& figures) {
  std::vector<std::string> row = {result.name, result.best ? describe(result.best->config) : "no winner"};
  for (const Figure& figure : figures)
    row.push_back(cell_of(figure, result.best ? figure.of(result) : std::nullopt));
  return row;
}

// Over the workloads that have each figure.
std::vector<std::string> row_of_means(const Report& report, const std::vector<Figure>& figures) {
  std::vector<std::string> row = {"geometric mean", ""};
  for (const Figure& figure : figures) {
    std::vector<double> values;
    for (Result result : report.workloads) {
      if (const std::optional<double> value = result.best ? figure.of(result) : std::nullopt)
        values.push_back(*value);
    }
    const auto mean =
        values.empty() || !figure.is_ratio ? std::nullopt : std::optional(geometric_mean_of(values));
    row.push_back(figure.is_ratio ? cell_of(figure, mean) : "");
  }
  return row;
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
  const std::vector<Figure> figures = figures_of(report);
  sheet.table.columns = {{"workload"}, {"best config"}};
  for (const Figure& figure : figures) sheet.table.columns.push_back({figure.title, true});
  sheet.notes.push_back(verdict_counts(report));
  if (report.environment.warm_cache)
    sheet.notes.emplace_back("Data in a warm cache can exceed the memory's peak.");
  for (const WorkloadResult& result : report.workloads) {
    sheet.table.rows.push_back(row_of(result, figures));
    for (const std::string& warning : result.warnings) {
      sheet.notes.push_back(fmt::format("Warning for {}: {}", result.name, warning));
    }
  }
  if (report.workloads.size() > 1) sheet.table.rows.push_back(row_of_means(report, figures));
  return sheet;
}

std::string render_table(const Report& report) { return as_text(summarise(report)); }
std::string render_markdown(const Report& report) { return as_markdown(summarise(report)); }

}  // namespace redtune::tuner
