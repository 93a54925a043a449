#include <nlohmann/json.hpp>

#include "tuner/json/dump.hpp"
#include "tuner/metrics.hpp"
#include "tuner/output/benchmark_cases.hpp"
#include "tuner/output/exports.hpp"

namespace redtune::tuner {

using nlohmann::ordered_json;

std::string render_gbench(const Report& report) {
  ordered_json context = benchmark_context(report.device, report.environment.warm_cache, report.replayed);
  context["executable"] = report.environment.command;
  json::ListDump dump({{"context", context}}, "benchmarks");
  size_t family = 0;
  for (const WorkloadResult& result : report.workloads) {
    for (const auto& [subject, timing] : subjects_of(result)) {
      const std::string name = join_case_name(subject, result.name) + std::string(manual_time_suffix);
      size_t repetition = 0;
      for (const double time_us : timing->samples_us) {
        // Google's tools require cpu_time, which a report does not have.
        ordered_json row = {{"name", name},
                            {"family_index", family},
                            {"per_family_instance_index", 0},
                            {"run_name", name},
                            {"run_type", "iteration"},
                            {"repetitions", timing->samples_us.size()},
                            {"repetition_index", repetition++},
                            {"threads", 1},
                            {"iterations", 1},
                            {"real_time", time_us},
                            {"cpu_time", time_us},
                            {"time_unit", "us"}};
        if (subject != control_subject) {
          const double rate = gb_per_s(result, time_us);
          row["bytes_per_second"] = rate * 1e9;
          row["percent_of_peak"] = percent_of_peak(report.device, rate);
        }
        dump.add(row);
      }
      ++family;
    }
  }
  return std::move(dump).finish();
}

}  // namespace redtune::tuner
