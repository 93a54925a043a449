#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tuner/base/statistics.hpp"
#include "tuner/json/dump.hpp"
#include "tuner/output/benchmark_cases.hpp"
#include "tuner/output/exports.hpp"
#include "tuner/report/disturbance.hpp"
#include "tuner/report/metrics.hpp"

namespace redtune::tuner {
namespace {

using nlohmann::ordered_json;

// As Google Benchmark adds them after a case's repetitions; `compare.py -a` shows nothing else.
std::vector<std::pair<std::string, double>> aggregates_of(const std::vector<double>& samples_us) {
  if (samples_us.empty()) return {};
  const auto count = static_cast<double>(samples_us.size());
  return {{"mean", mean_of(samples_us)},
          {"median", median_of(samples_us)},
          {"stddev", std::sqrt(squared_deviations(samples_us) / std::max(count - 1, 1.0))}};
}

}  // namespace

std::string render_gbench(const Report& report) {
  ordered_json context = benchmark_context(report.device, report.environment.warm_cache, report.replayed);
  context["executable"] = report.environment.command;
  json::ListDump dump({{"context", context}}, "benchmarks");
  size_t family = 0;
  for (const WorkloadResult& result : report.workloads) {
    const std::string disturbance = disturbance_in(result, report.device);
    for (const NamedTiming& named : subjects_of(result)) {
      const std::vector<double>& samples_us = named.timing->samples_us;
      const std::string name = join_case_name(named.subject, result.name) + std::string(manual_time_suffix);
      const auto add_row = [&](const ordered_json& fields, double time_us, bool has_rate) {
        // Google's tools require cpu_time, which a report does not have.
        ordered_json row = {
            {"name", name},        {"family_index", family},  {"per_family_instance_index", 0},
            {"run_name", name},    {"run_type", "iteration"}, {"repetitions", samples_us.size()},
            {"threads", 1},        {"iterations", 1},         {"real_time", time_us},
            {"cpu_time", time_us}, {"time_unit", "us"}};
        row.update(fields);
        if (has_rate && named.subject != control_subject) {
          const double rate = gb_per_s(result, time_us);
          row["bytes_per_second"] = rate * 1e9;
          row["percent_of_peak"] = percent_of_peak(report.device, rate);
        }
        if (!disturbance.empty()) row["label"] = std::string(disturbed_prefix) + disturbance;
        dump.add(row);
      };
      for (size_t i = 0; i < samples_us.size(); ++i) add_row({{"repetition_index", i}}, samples_us[i], true);
      for (const auto& [aggregate, time_us] : aggregates_of(samples_us)) {
        add_row({{"name", fmt::format("{}_{}", name, aggregate)},
                 {"run_type", "aggregate"},
                 {"aggregate_name", aggregate},
                 {"aggregate_unit", "time"},
                 {"iterations", samples_us.size()}},
                time_us, aggregate != "stddev");
      }
      ++family;
    }
  }
  return std::move(dump).finish();
}

}  // namespace redtune::tuner
