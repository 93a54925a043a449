#include "tuner/gate/baseline.hpp"

#include <cmath>
#include <set>

#include <fmt/format.h>

#include "runtime/errors.hpp"
#include "tuner/base/statistics.hpp"
#include "tuner/base/text.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/report/disturbance.hpp"
#include "tuner/report/metrics.hpp"

namespace redtune::tuner::gate {
namespace {

std::vector<double> share_of(const Timing& timing, u32 process, u32 processes) {
  const auto count = static_cast<std::ptrdiff_t>(timing.samples_us.size() / processes);
  const auto first = timing.samples_us.begin() + process * count;
  return {first, first + count};
}

std::vector<Run> runs_in(const Timing& timing, const WorkloadResult& result) {
  if (timing.samples_us.empty()) return {};
  std::vector<Run> runs;
  for (u32 process = 0; process < result.processes; ++process) {
    runs.push_back({share_of(timing, process, result.processes),
                    share_of(result.empty_kernel, process, result.processes)});
    // The other side subtracts its control, so this one is useless without.
    if (runs.back().control_us.empty()) return {};
  }
  return runs;
}

// The field and what is wrong with it; empty if nothing is.
std::string inconsistency(const WorkloadResult& result) {
  if (!result.best || result.best->timing.samples_us.empty()) return "";
  const Timing& timing = result.best->timing;
  if (timing.samples_us.size() % result.processes != 0) {
    return fmt::format("processes is {}, which does not divide the {} entries of best.samples_us",
                       result.processes, timing.samples_us.size());
  }
  // Wide enough for rounding, and for either way of taking the median of an even count.
  const double median_us = median_of(timing.samples_us);
  if (std::abs(timing.time_us - median_us) <= 0.05 + 0.005 * median_us) return "";
  return fmt::format(
      "best.time_us is {}, but the median of best.samples_us is {:.6g}; 'redtune gate --update' "
      "changes a baseline",
      timing.time_us, median_us);
}

}  // namespace

void check_consistent(const Baseline& baseline) {
  std::set<std::string> names;
  for (const WorkloadResult& result : baseline.report.workloads) {
    const size_t index = names.size();
    const std::string fault =
        names.insert(result.name).second
            ? inconsistency(result)
            : fmt::format("name is \"{}\", as is an earlier one", printable(result.name));
    if (fault.empty()) continue;
    throw InputError(fmt::format("{}: workloads[{}].{}", baseline.file, index, fault));
  }
}

void require_measured(const Baseline& baseline) {
  if (baseline.report.replayed) {
    throw CannotMeasure(fmt::format("{} was replayed from a recording, not measured", baseline.file));
  }
  if (baseline.report.workloads.empty()) throw CannotMeasure(baseline.file + " has no workloads");
}

void require_comparable(const Baseline& baseline, const Device& device, bool warm_cache) {
  const auto describe = [](const Device& gpu) {
    return fmt::format("{} with {} multiprocessors", printable(gpu.name), gpu.limits.multiprocessors);
  };
  if (describe(baseline.report.device) != describe(device)) {
    throw CannotMeasure(fmt::format("another GPU: {} was measured on {}, not on {}", baseline.file,
                                    describe(baseline.report.device), describe(device)));
  }
  if (baseline.report.environment.warm_cache != warm_cache) {
    throw CannotMeasure(fmt::format("{} was measured with a {} cache, not a {} one", baseline.file,
                                    cache_name(!warm_cache), cache_name(warm_cache)));
  }
}

void note_card(const Baseline& baseline, const Device& device, Findings& findings) {
  if (baseline.report.device.uuid == device.uuid || findings.rules.other_card) return;
  findings.rules.other_card = true;
  findings.notes.push_back(fmt::format("The card was {} and is now {}. Only --against is exact across cards.",
                                       baseline.report.device.uuid, device.uuid));
}

std::vector<Run> runs_of(const WorkloadResult& result) {
  return result.best ? runs_in(result.best->timing, result) : std::vector<Run>{};
}

std::vector<Run> floor_runs_of(const WorkloadResult& result) { return runs_in(result.floor, result); }

bool have_one_floor(const Problem& one, const Problem& other) {
  const auto bytes = [](const Problem& problem) {
    return static_cast<double>(read_bytes(problem) + written_bytes(problem));
  };
  return std::abs(bytes(one) - bytes(other)) <= 0.002 * bytes(one);
}

Findings open_findings(const Baseline& baseline, const Tolerance& tolerance) {
  Findings findings{.rules = gpu_rules(tolerance, baseline.report.workloads.size())};
  for (const WorkloadResult& result : baseline.report.workloads) {
    Finding& finding = findings.workloads.emplace_back(Finding{
        .name = result.name,
        .judgement = {.cause = result.best ? "" : "the baseline has no winner", .settled = !result.best}});
    if (const std::string cause = disturbance_in(result, baseline.report.device); !cause.empty()) {
      finding.obstacle = fmt::format("the baseline was disturbed: {}; {}", cause, repair_advice);
    } else {
      finding.evidence = {.before = runs_of(result), .floors = {.before = floor_runs_of(result)}};
    }
  }
  return findings;
}

void note_differences(const Environment& before, const Environment& after, Findings& findings) {
  for (const auto& [what, field] :
       {std::pair{"driver", &Environment::driver}, std::pair{"toolkit", &Environment::toolkit},
        std::pair{"kernel source", &Environment::source_hash}}) {
    if (before.*field == after.*field) continue;
    findings.notes.push_back(fmt::format("The {} was {} and is now {}.", what, before.*field, after.*field));
  }
}

}  // namespace redtune::tuner::gate
