#include "tuner/storage/report_json.hpp"

#include <algorithm>

#include "harness/catalog.hpp"
#include "tuner/json/dump.hpp"
#include "tuner/json/harness_fields.hpp"
#include "tuner/json/parse.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/report/metrics.hpp"
#include "tuner/storage/files.hpp"
#include "tuner/storage/report_paths.hpp"

namespace redtune::tuner::json {

constexpr std::string_view format_name = "redtune-report";
constexpr const char* paths_key = "paths_from_report";

void fields(auto& io, Environment& environment) {
  io("redtune_version", environment.redtune_version);
  io("driver", environment.driver);
  io("toolkit", environment.toolkit);
  io("source_hash", environment.source_hash);
  io("command", environment.command);
  io.optional("update_command", environment.update_command, !environment.update_command.empty());
  io("seed", environment.seed);
  io("cache", Named{environment.warm_cache, cache_names});
}

void fields(auto& io, Timing& timing) {
  io("time_us", timing.time_us);
  io("samples_us", timing.samples_us);
}

void config_field(auto& io, harness::Candidate& config, Dim3& launched_grid) {
  io.group("config", [&](const auto& inner) { fields(inner, config, &launched_grid); });
}

void fields(auto& io, CandidateResult& candidate) {
  config_field(io, candidate.config, candidate.launched_grid);
  io("verdict", Named{candidate.verdict, verdict_names});
  if (candidate.verdict == Verdict::ok) io("time_us", candidate.time_us);
  io.optional("sample_count", candidate.sample_count, candidate.sample_count != 0);
  io.optional("occupancy", candidate.occupancy, candidate.occupancy != 0);
  io.optional("reason", candidate.reason, !candidate.reason.empty());
}

void fields(auto& io, Winner& winner) {
  config_field(io, winner.config, winner.launched_grid);
  fields(io, winner.timing);
  io.optional("ties", winner.ties);
  io.optional("any_lengths", winner.any_lengths, winner.any_lengths);
}

void fields(auto& io, Range& range) {
  io("min", range.min);
  io("max", range.max);
}

void fields(auto& io, Coverage& coverage) {
  io("rows", coverage.rows);
  io("columns", coverage.columns);
}

void fields(auto& io, WorkloadResult& result) {
  io("name", result.name);
  io("workload", result.workload);
  io("problem", result.problem);
  io.derived("bytes", moved_bytes(result));
  io("floor_us", result.floor.time_us);
  io("floor_samples_us", result.floor.samples_us);
  io("empty_kernel", result.empty_kernel);
  io.optional("library_default", result.library_default, result.library_default.has_value());
  io.optional("current", result.current, result.current.has_value());
  io("peers", result.peers);
  io("best", result.best);
  io.optional("processes", result.processes, result.processes != 1);
  io("coverage", result.coverage);
  io.optional("warnings", result.warnings);
  io.optional("tuning_s", result.tuning_s);
  io("variants", result.variants);
  io.derived("configs_measured", configs_measured(result));
  io.optional("omitted", result.omitted, !result.omitted.empty());
  io("candidates", result.candidates);
}

void fields(auto& io, Shard& shard) {
  io("index", shard.index);
  io("count", shard.count);
  io("run_hash", shard.run_hash);
  io("positions", shard.positions);
}

void fields(auto& io, Report& report) {
  io.derived("format", format_name);
  io.derived("version", report_version);
  io("source", Named{report.replayed, source_names});
  io("device", report.device);
  io("environment", report.environment);
  io.optional("shard", report.shard, report.shard.has_value());
  io("workloads", report.workloads);
}

namespace {

void check_format(const Reader& top) {
  std::string format;
  if (!top.optional("format", format) || format != format_name) {
    reject_member("format", fmt::format(R"(is not "{}", so this is not a redtune report)", format_name));
  }
  u64 version = 0;
  top("version", version);
  if (version == 0 || version > report_version) {
    reject_member("version", fmt::format("is {}; this redtune reads version {}{}", version, report_version,
                                         version == 0 ? "" : ", so use a newer one"));
  }
}

// A stored problem lacks its tensor, so take that from the workload, if the two agree.
void restore_tensor(WorkloadResult& result) {
  Problem& stored = result.problem;
  if (result.workload.layout != Layout::tensor) {
    if (stored.layout == Layout::tensor)
      reject_member("problem.layout", "is tensor, but the workload's is not");
    return;
  }
  const View view = harness::view_of(result.workload);
  if (const std::string flaw = flaw_in(view); !flaw.empty())
    reject_member("workload", "is no valid tensor: " + flaw);
  const Problem found = redtune::problem_of(view);
  if (stored.layout != found.layout || stored.rows != found.rows || stored.columns != found.columns)
    reject_member("problem", "does not follow from the workload's shape, axes and strides");
  stored.tensor = found.tensor;
}

// What the types alone do not rule out, and the commands rely on.
void check_values(const WorkloadResult& result) {
  const size_t sides = result.workload.shape.size();
  if (sides != 1 && sides != 2 && result.workload.layout != Layout::tensor) {
    reject_member("workload.shape", fmt::format("has {} entries; expected 1 or 2", sides));
  }
  if (result.problem.traits.element_bytes == 0)
    reject_member("problem.element_bytes", "is 0; expected a size");
  if (result.processes == 0) reject_member("processes", "is 0; expected at least 1");
  if (!result.best) return;
  if (result.best->timing.time_us == 0) reject_member("best.time_us", "is 0; expected a measured time");
  if (const Dim3 block = result.best->config.block; volume(block) == 0) {
    reject_member("best.config.block", fmt::format("is {}; expected sides of at least 1", describe(block)));
  }
  if (result.best->config.streams == 0) reject_member("best.config.streams", "is 0; expected at least 1");
}

}  // namespace
}  // namespace redtune::tuner::json

namespace redtune::tuner {

nlohmann::json parse_document(const std::string& text, const std::string& file, CandidateLists& lists) {
  bool sound = true;  // A throw for each of a million bad entries would take many seconds.
  return json::parse(text, file, [&](const std::string& key, size_t index, nlohmann::json& workload) {
    if (key != "workloads" || !sound) return;
    try {
      json::Reader{workload}("candidates", lists[index]);
      workload["candidates"].clear();
    } catch (const json::FieldError&) {
      sound = false;
      lists.erase(index);  // parse_report complains, once it knows that this is a report of its version.
    }
  });
}

Report parse_report(const nlohmann::json& document, const std::string& file, CandidateLists lists) {
  return json::within_file(file, [&] {
    json::check_format(json::Reader::of(document));
    Report report;
    json::Reader::read(document, report);
    bool paths_from_report = false;
    json::Reader::of(document).optional(json::paths_key, paths_from_report);
    const auto folder = folder_of_report(file);
    for (size_t i = 0; i < report.workloads.size(); ++i) {
      json::within(fmt::format("workloads[{}]", i), [&] {
        json::check_values(report.workloads[i]);
        json::restore_tensor(report.workloads[i]);
      });
      if (folder) restore_paths(report.workloads[i].workload, *folder, paths_from_report);
      if (lists.contains(i)) report.workloads[i].candidates = std::move(lists[i]);
    }
    return report;
  });
}

std::string render_report(const Report& report, const std::filesystem::path& file) {
  json::Output head =
      json::Writer::write(Report{report.replayed, report.device, report.environment, {}, report.shard});
  head.erase("workloads");
  const bool has_paths = std::ranges::any_of(report.workloads, names_files, &WorkloadResult::workload);
  const auto folder = has_paths ? folder_of_report(file) : std::nullopt;
  if (folder) head[json::paths_key] = true;
  json::ListDump dump(head, "workloads");
  for (const WorkloadResult& result : report.workloads) {
    json::Output entry = json::Writer::write(result);
    if (folder) {
      harness::Workload stored = result.workload;
      store_paths(stored, *folder);
      entry["workload"] = json::Writer::write(stored);
    }
    if (result.best) {
      const double rate = gb_per_s(result, result.best->timing.time_us);
      const json::Writer best{entry["best"]};
      best("gb_per_s", rate);
      best("percent_of_peak", percent_of_peak(report.device, rate));
    }
    dump.add(entry);
  }
  return std::move(dump).finish();
}

Report read_report(const std::filesystem::path& path) {
  CandidateLists lists;
  const nlohmann::json document = parse_document(read_file(path), path.string(), lists);
  return parse_report(document, path.string(), std::move(lists));
}

void write_report(const Report& report, const std::filesystem::path& path) {
  write_file_atomically(path, render_report(report, path));
}

}  // namespace redtune::tuner

namespace redtune {

using tuner::json::Reader;
using tuner::json::Writer;

void to_json(nlohmann::json& out, const Dim3& value) { out = Writer::write(value); }
void to_json(nlohmann::json& out, const Grid& value) { out = Writer::write(value); }
void to_json(nlohmann::json& out, const Problem& value) { out = Writer::write(value); }
void to_json(nlohmann::json& out, const Device& value) { out = Writer::write(value); }
void from_json(const nlohmann::json& in, Dim3& value) { Reader::read(in, value); }
void from_json(const nlohmann::json& in, Grid& value) { Reader::read(in, value); }
void from_json(const nlohmann::json& in, Problem& value) { Reader::read(in, value); }
void from_json(const nlohmann::json& in, Device& value) { Reader::read(in, value); }

namespace harness {

void to_json(nlohmann::json& out, const Workload& value) { out = Writer::write(value); }
void to_json(nlohmann::json& out, const Candidate& value) { out = Writer::write(value); }
void to_json(nlohmann::json& out, const CompiledVariant& value) { out = Writer::write(value); }
void from_json(const nlohmann::json& in, Workload& value) { Reader::read(in, value); }
void from_json(const nlohmann::json& in, Candidate& value) { Reader::read(in, value); }
void from_json(const nlohmann::json& in, CompiledVariant& value) { Reader::read(in, value); }

}  // namespace harness
}  // namespace redtune
