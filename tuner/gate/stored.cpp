#include "tuner/gate/stored.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "runtime/errors.hpp"
#include "tuner/gate/benchmark_file.hpp"
#include "tuner/output/benchmark_cases.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/report/disturbance.hpp"
#include "tuner/storage/files.hpp"
#include "tuner/storage/report_json.hpp"

namespace redtune::tuner::gate {
namespace {

// Each file is one process of a benchmark that we know nothing about. What makes its repetitions differ
// tends to make its processes differ too.
constexpr ProcessNoise foreign_noise = {.share_of_time = 0.002, .share_of_spread = 0.5};

nlohmann::json read_document(const std::string& file, CandidateLists& lists) {
  return parse_document(without_bare_words(read_file(file)), file, lists);
}

Baseline baseline_from(const nlohmann::json& document, const std::string& file, CandidateLists lists) {
  Baseline baseline{file, parse_report(document, file, std::move(lists))};
  check_consistent(baseline);
  return baseline;
}

template <class Item>
const Item* named(const std::vector<Item>& items, std::string_view name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  return found == items.end() ? nullptr : &*found;
}

// Calls `compare(finding, candidate's item)` for each open finding, unless `require` throws CannotMeasure.
template <class Item>
void match_up(Findings& findings, const std::vector<Item>& candidates, const auto& require,
              const auto& compare) {
  try {
    require();
  } catch (const CannotMeasure& error) {
    for (Finding& finding : findings.workloads) finding.judgement = {.cause = error.what()};
    return;
  }
  for (Finding& finding : findings.workloads) {
    if (finding.judgement.settled) continue;
    const Item* item = named(candidates, finding.name);
    finding.judgement =
        item != nullptr ? compare(finding, *item) : Judgement{.cause = "missing from the candidate"};
  }
  doubt_slowdowns(findings);
  for (const Item& item : candidates) {
    if (named(findings.workloads, item.name) != nullptr) continue;
    findings.notes.push_back(fmt::format("{} is not in the baseline, so it is not compared.", item.name));
  }
}

// A tuning run goes on without a wrong config, so a broken winner would otherwise pass as its runner-up.
const CandidateResult* wrong_config(const WorkloadResult& result, const harness::Candidate& old_winner) {
  const auto found = std::ranges::find_if(result.candidates, [&](const CandidateResult& candidate) {
    const Verdict verdict = candidate.verdict;
    return (verdict == Verdict::wrong || verdict == Verdict::faulted || verdict == Verdict::hung) &&
           (!result.best || describe(candidate.config) == describe(old_winner));
  });
  return found == result.candidates.end() ? nullptr : &*found;
}

Findings compare_reports(const Baseline& baseline, const Baseline& candidate, const Tolerance& tolerance) {
  Findings findings = open_findings(baseline, tolerance);
  const auto require = [&] {
    require_measured(baseline);
    require_measured(candidate);
    require_comparable(baseline, candidate.report.device, candidate.report.environment.warm_cache);
    note_card(baseline, candidate.report.device, findings);
  };
  match_up(
      findings, candidate.report.workloads, require, [&](Finding& finding, const WorkloadResult& result) {
        const WorkloadResult& old = *named(baseline.report.workloads, finding.name);
        const std::string disturbance = disturbance_in(result, candidate.report.device);
        const CandidateResult* wrong = wrong_config(result, old.best.value().config);
        if (wrong != nullptr && (wrong->verdict != Verdict::hung || disturbance.empty()))
          return Judgement{Decision::wrong, fmt::format("{}: {}", describe(wrong->config), wrong->reason)};
        if (!disturbance.empty())
          return Judgement{.cause = "the candidate was disturbed: " + disturbance, .disturbed = true};
        if (!result.best) return Judgement{.cause = "the candidate has no winner"};
        if (!finding.obstacle.empty()) return Judgement{.cause = finding.obstacle};
        finding.evidence.after = runs_of(result);
        if (have_one_floor(old.problem, result.problem))
          finding.evidence.floors.after = floor_runs_of(result);
        return judge(finding.evidence, findings.rules);
      });
  note_differences(baseline.report.environment, candidate.report.environment, findings);
  return findings;
}

std::string context_of(const BenchmarkFile& file, const std::string& key) {
  const auto found = file.context.find(key);
  return found == file.context.end() ? "" : found->second;
}

void require_comparable(const BenchmarkFile& baseline, const BenchmarkFile& candidate) {
  for (const BenchmarkFile* file : {&baseline, &candidate}) {
    if (context_of(*file, source_key) != source_name(true)) continue;
    throw CannotMeasure(file->file + " was replayed from a recording, not measured");
  }
  for (const auto& [key, what] : {std::pair{gpu_key, "GPU"}, std::pair{cache_key, "cache mode"}}) {
    if (context_of(baseline, key) == context_of(candidate, key)) continue;
    throw CannotMeasure(fmt::format(R"(another {}: {} has "{}" and {} has "{}")", what, baseline.file,
                                    context_of(baseline, key), candidate.file, context_of(candidate, key)));
  }
}

// The floor's and the empty kernel's cases of one workload.
struct Controls {
  BenchmarkCase floor;
  BenchmarkCase empty;

  [[nodiscard]] Run floor_run() const { return {floor.repetitions_us, empty.repetitions_us}; }
};

// Takes them out of a file of ours, by workload: they are evidence about the GPU, not code under test.
std::map<std::string, Controls> take_controls(BenchmarkFile& file) {
  std::map<std::string, Controls> controls;
  if (context_of(file, gpu_key).empty()) return controls;
  std::erase_if(file.cases, [&](const BenchmarkCase& benchmark) {
    const CaseName name = split_case_name(benchmark.name);
    if (name.subject == control_subject) controls[name.workload].empty = benchmark;
    if (name.subject == "floor") controls[name.workload].floor = benchmark;
    return name.subject == control_subject || name.subject == "floor";
  });
  return controls;
}

// A case outlives a few disturbed repetitions of its own. Its workload's floor is run at another moment, so
// a disturbance there may have met the case too, unseen.
std::string disturbance_of(const BenchmarkCase& benchmark, const Controls& controls) {
  if (!benchmark.disturbance.empty() && benchmark.repetitions_us.size() < min_samples)
    return benchmark.disturbance;
  if (!controls.floor.disturbance.empty()) return controls.floor.disturbance;
  // The file does not say where the data was, so it gets the wider allowance.
  return disturbance_in(controls.floor.repetitions_us, controls.empty.repetitions_us, {.on_host = true});
}

Findings compare_benchmarks(BenchmarkFile baseline, BenchmarkFile candidate, const Tolerance& tolerance) {
  auto old_controls = take_controls(baseline);
  auto new_controls = take_controls(candidate);
  Findings findings{.rules = gpu_rules(tolerance, baseline.cases.size())};
  if (context_of(baseline, gpu_key).empty()) {
    findings.rules.min_change_us = tolerance.min_change_us.value_or(0);
    findings.rules.noise = foreign_noise;
  }
  for (const BenchmarkCase& benchmark : baseline.cases) {
    const bool skipped = !benchmark.error.empty();
    const std::string disturbance =
        disturbance_of(benchmark, old_controls[split_case_name(benchmark.name).workload]);
    findings.workloads.push_back(
        {benchmark.name,
         {.before = {{benchmark.repetitions_us}}},
         {.cause = skipped ? "skipped in the baseline: " + benchmark.error : "", .settled = skipped},
         disturbance.empty() ? "" : "the baseline was disturbed: " + disturbance});
  }
  const auto require = [&] { require_comparable(baseline, candidate); };
  match_up(findings, candidate.cases, require, [&](Finding& finding, const BenchmarkCase& benchmark) {
    if (benchmark.error.starts_with(wrong_prefix)) return Judgement{Decision::wrong, benchmark.error};
    if (!benchmark.error.empty()) return Judgement{.cause = "skipped in the candidate: " + benchmark.error};
    finding.evidence.after = {{benchmark.repetitions_us}};
    const std::string workload = split_case_name(benchmark.name).workload;
    const Controls& before = old_controls[workload];
    const Controls& after = new_controls[workload];
    if (const std::string cause = disturbance_of(benchmark, after); !cause.empty())
      return Judgement{.cause = "the candidate was disturbed: " + cause, .disturbed = true};
    if (!finding.obstacle.empty()) return Judgement{.cause = finding.obstacle};
    if (!before.empty.repetitions_us.empty() && !after.empty.repetitions_us.empty()) {
      finding.evidence.before[0].control_us = before.empty.repetitions_us;
      finding.evidence.after[0].control_us = after.empty.repetitions_us;
    }
    finding.evidence.floors = {{before.floor_run()}, {after.floor_run()}};
    return judge(finding.evidence, findings.rules);
  });
  return findings;
}

}  // namespace

Baseline read_baseline(const std::string& file) {
  CandidateLists lists;
  const nlohmann::json document = read_document(file, lists);
  if (is_benchmark_file(document)) {
    throw InputError(file + " is Google Benchmark JSON, which needs a second such file as --candidate");
  }
  return baseline_from(document, file, std::move(lists));
}

Findings compare_files(const std::string& baseline_file, const std::string& candidate_file,
                       const Tolerance& tolerance) {
  CandidateLists old_lists;
  CandidateLists new_lists;
  const nlohmann::json before = read_document(baseline_file, old_lists);
  const nlohmann::json after = read_document(candidate_file, new_lists);
  if (is_benchmark_file(before) != is_benchmark_file(after)) {
    const bool first = is_benchmark_file(before);
    throw InputError(
        fmt::format("{}: benchmarks is missing, so it cannot be compared with the Google "
                    "Benchmark JSON in {}; 'redtune report --format gbench' converts a report",
                    first ? candidate_file : baseline_file, first ? baseline_file : candidate_file));
  }
  Findings findings;
  if (is_benchmark_file(before)) {
    const BenchmarkFile baseline = parse_benchmark_file(before, baseline_file);
    findings = compare_benchmarks(baseline, parse_benchmark_file(after, candidate_file), tolerance);
  } else {
    const Baseline baseline = baseline_from(before, baseline_file, std::move(old_lists));
    findings =
        compare_reports(baseline, baseline_from(after, candidate_file, std::move(new_lists)), tolerance);
  }
  findings.title = fmt::format("{} against {}", candidate_file, baseline_file);
  return findings;
}

}  // namespace redtune::tuner::gate
