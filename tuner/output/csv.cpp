#include <fmt/format.h>

#include "tuner/base/text.hpp"
#include "tuner/output/benchmark_cases.hpp"
#include "tuner/output/exports.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/report/metrics.hpp"

namespace redtune::tuner {
namespace {

constexpr std::string_view titles =
    "gpu,source,cache,workload,subject,verdict,time_us,gb_per_s,percent_of_peak,samples,"
    "variant,block_x,block_y,block_z,grid_rule,grid_x,grid_y,grid_z,shared_bytes,streams,occupancy,registers,"
    "reason\n";
constexpr std::string_view no_config = ",,,,,,,,,,,,";

std::string time_cells(const Report& report, const WorkloadResult& result, double time_us, size_t samples) {
  const double rate = gb_per_s(result, time_us);
  return fmt::format("{:.3f},{:.2f},{:.2f},{}", time_us, rate, percent_of_peak(report.device, rate), samples);
}

std::string config_cells(const WorkloadResult& result, const CandidateResult& candidate) {
  const auto& [variant, block, rule, shared_bytes, streams, parameters, chunk_bytes] = candidate.config;
  const Dim3 grid = candidate.launched_grid;
  const auto compiled = result.variants.find(variant);
  return fmt::format(
      "{},{},{},{},{},{},{},{},{},{},{:g},{},{}", escape_csv(variant + describe_extras(candidate.config)),
      block.x, block.y, block.z, describe(rule), grid.x, grid.y, grid.z, shared_bytes, streams,
      candidate.occupancy,
      compiled == result.variants.end() ? "" : std::to_string(compiled->second.limits.registers),
      escape_csv(candidate.reason));
}

void append_rows(std::string& text, const Report& report, const WorkloadResult& result) {
  const std::string start =
      fmt::format("{},{},{},{}", escape_csv(report.device.name), source_name(report.replayed),
                  cache_name(report.environment.warm_cache), escape_csv(result.name));
  for (const auto& [subject, timing] : subjects_of(result)) {
    const size_t samples = timing->samples_us.size();
    const bool best = result.best && timing == &result.best->timing;
    text += fmt::format("{},{},ok,{},{}\n", start, escape_csv(subject),
                        subject == control_subject ? fmt::format("{:.3f},,,{}", timing->time_us, samples)
                                                   : time_cells(report, result, timing->time_us, samples),
                        best ? config_cells(result, winner_as_candidate(result)) : std::string(no_config));
  }
  for (const CandidateResult& candidate : result.candidates) {
    text += fmt::format("{},config,{},{},{}\n", start, name_of(candidate.verdict),
                        candidate.verdict == Verdict::ok
                            ? time_cells(report, result, candidate.time_us, candidate.sample_count)
                            : ",,,",
                        config_cells(result, candidate));
  }
}

}  // namespace

std::string render_csv(std::span<const Report> reports) {
  std::string text(titles);
  for (const Report& report : reports) {
    for (const WorkloadResult& result : report.workloads) append_rows(text, report, result);
  }
  return text;
}

}  // namespace redtune::tuner
