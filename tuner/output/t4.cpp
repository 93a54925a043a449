#include <nlohmann/json.hpp>

#include "tuner/json/dump.hpp"
#include "tuner/output/exports.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/report/metrics.hpp"

namespace redtune::tuner {
namespace {

using nlohmann::ordered_json;

// Null for a config that was legal but never tried, for which the schema has no word.
const char* invalidity_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::ok: return "correct";
    case Verdict::refused: return "constraints";
    case Verdict::compile_failed: return "compile";
    case Verdict::launch_failed:
    case Verdict::faulted: return "runtime";
    case Verdict::wrong: return "correctness";
    case Verdict::hung: return "timeout";
    case Verdict::equivalent:
    case Verdict::hopeless:
    case Verdict::skipped: break;
  }
  return nullptr;
}

ordered_json measurement(const char* name, const ordered_json& value, const char* unit) {
  return {{"name", name}, {"value", value}, {"unit", unit}};
}

ordered_json entry_of(const WorkloadResult& result, const CandidateResult& candidate) {
  const auto& [variant, block, grid, shared_bytes, streams, parameters, chunk_bytes] = candidate.config;
  const bool timed = candidate.verdict == Verdict::ok;
  // A report keeps only the median of the others' samples.
  auto [time_us, runtimes_ms] =
      is_winner(result, candidate) ? result.best->timing : Timing{candidate.time_us, {candidate.time_us}};
  if (!timed) runtimes_ms.clear();
  for (double& runtime : runtimes_ms) runtime /= 1e3;
  ordered_json measurements = ordered_json::array();
  measurements.push_back(
      measurement("time", timed ? ordered_json(time_us / 1e3) : ordered_json(candidate.reason), "ms"));
  if (timed) measurements.push_back(measurement("bandwidth", gb_per_s(result, time_us), "GB/s"));
  return {{"configuration",
           {{"workload", result.name},
            {"variant", variant + describe_extras(candidate.config)},
            {"block_size_x", block.x},
            {"block_size_y", block.y},
            {"block_size_z", block.z},
            {"grid", describe(grid)},
            {"shared_bytes", shared_bytes},
            {"streams", streams}}},
          {"times", {{"runtimes", runtimes_ms}}},
          {"invalidity", invalidity_of(candidate.verdict)},
          {"correctness", timed ? 1 : 0},
          {"measurements", measurements},
          {"objectives", ordered_json::array({"time"})}};
}

}  // namespace

std::string render_t4(const Report& report) {
  const ordered_json head = {{"schema_version", "1.0.0"},
                             {"metadata",
                              {{"timeunit", "milliseconds"},
                               {"gpu", report.device.name},
                               {"cache", cache_name(report.environment.warm_cache)},
                               {"source", source_name(report.replayed)}}}};
  json::ListDump dump(head, "results");
  for (const WorkloadResult& result : report.workloads) {
    for (const CandidateResult& candidate : result.candidates) {
      if (invalidity_of(candidate.verdict) != nullptr) dump.add(entry_of(result, candidate));
    }
  }
  return std::move(dump).finish();
}

}  // namespace redtune::tuner
