#include "tuner/search/confirm.hpp"

#include <fmt/format.h>

#include <map>

#include "harness/catalog.hpp"
#include "runtime/calls.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/report/metrics.hpp"
#include "tuner/search/kernel_configs.hpp"
#include "tuner/search/race.hpp"

namespace redtune::tuner {

using harness::Outcome;
using harness::Status;
using harness::Subject;

namespace {

constexpr u32 opening_rounds = 5;
constexpr size_t least_rounds = 11;
constexpr size_t max_rounds = 101;

// A peer may be hundreds of times slower than the first subject. It then sits out after the opening rounds.
std::vector<Outcome> time_side_by_side(const Bench& bench, Space& space,
                                       const std::vector<Subject>& subjects) {
  constexpr Margin worth_repeating = {3, 200};
  std::vector<Outcome> outcomes = measure(bench, space, {subjects, opening_rounds});
  if (outcomes.front().status != Status::ok) return outcomes;
  const double time_us = timing_of(outcomes.front().samples_us).time_us;
  harness::Batch batch;
  std::vector<Outcome*> repeated;
  for (size_t i = 0; i < subjects.size(); ++i) {
    if (outcomes[i].status != Status::ok ||
        !worth_repeating.admits(timing_of(outcomes[i].samples_us).time_us, time_us))
      continue;
    batch.subjects.push_back(subjects[i]);
    repeated.push_back(&outcomes[i]);
  }
  const size_t rounds =
      std::clamp(step_samples(bench, time_us, 1) / repeated.size(), least_rounds, max_rounds);
  batch.samples = static_cast<u32>(rounds) - opening_rounds;
  auto target = repeated.begin();
  for (Outcome& more : measure(bench, space, batch)) {
    Outcome& outcome = **target++;
    more.samples_us.insert(more.samples_us.begin(), outcome.samples_us.begin(), outcome.samples_us.end());
    outcome = std::move(more);
  }
  return outcomes;
}

std::optional<Timing> timing_or_warning(Space& space, std::string_view what, const Outcome& outcome) {
  if (outcome.status == Status::ok) return timing_of(outcome.samples_us);
  space.warnings.insert(fmt::format("{} has no time: {}", what, outcome.reason));
  return std::nullopt;
}

CandidateResult result_of(const Trial& trial) {
  const bool timed = trial.verdict == Verdict::ok;
  return {.config = candidate_of(trial),
          .launched_grid = trial.launched_grid,
          .verdict = trial.verdict,
          .reason = timed ? std::string(trial.exclusion) : trial.reason,
          .time_us = timing_of(trial.samples_us).time_us,
          .sample_count = static_cast<u32>(trial.samples_us.size()),
          .occupancy = trial.occupancy};
}

// A line for each way in which configs failed, since those point to a bug.
std::vector<std::string> failure_warnings(const Space& space) {
  std::map<Verdict, Pool> failures;
  for (size_t index = 0; index < space.trials.size(); ++index) {
    if (is_failure(space.trials[index].verdict)) failures[space.trials[index].verdict].push_back(index);
  }
  std::vector<std::string> warnings;
  for (const auto& [verdict, pool] : failures) {
    const Trial& first = space.trials[pool.front()];
    warnings.push_back(fmt::format("{} {}, such as {}: {}", pool.size(), name_of(verdict),
                                   describe(candidate_of(first)), first.reason));
  }
  return warnings;
}

void add_findings(WorkloadResult& result, const Space& space) {
  result.name = space.name;
  result.workload = space.workload;
  result.problem = space.prepared.problem;
  result.variants = space.prepared.variants;
  // Such a case's problem counts bytes.
  const Problem shape = space.workload.is_reduction() ? result.problem : harness::problem_of(space.workload);
  result.coverage = {neighbourhood(shape.rows), neighbourhood(shape.columns)};
  result.candidates.reserve(space.trials.size());
  for (const Trial& trial : space.trials) result.candidates.push_back(result_of(trial));
  result.warnings = failure_warnings(space);
  result.warnings.append_range(space.warnings);
}

}  // namespace

std::optional<WorkloadResult> confirm(const Bench& bench, Space& space, const Pool& ties) {
  bench.progress.step(space.name, "confirming", 0, 1);
  std::vector<Subject> subjects;
  if (!ties.empty()) subjects.push_back({.candidate = candidate_of(space.trials[ties.front()])});
  subjects.push_back({.kind = Subject::Kind::floor});
  subjects.push_back({.kind = Subject::Kind::empty});
  if (space.workload.is_reduction()) {
    const Config usual =
        default_config(reduction_of(space.workload, space.prepared.problem), space.rules.device.limits);
    subjects.push_back({.candidate = harness::candidate_of(usual), .is_default = true});
  }
  for (const std::string& peer : space.prepared.peers) {
    subjects.push_back({.kind = Subject::Kind::peer, .candidate = {.variant = peer}});
  }
  // The winner is not timed twice, which would show noise as a gain.
  const std::optional<harness::Candidate> current = current_config(space.workload, space.rules.device.limits);
  const bool current_wins =
      current && !ties.empty() && describe(*current) == describe(subjects.front().candidate);
  if (current && !current_wins) subjects.push_back({.candidate = *current});
  const std::vector<Outcome> outcomes = time_side_by_side(bench, space, subjects);

  WorkloadResult result;
  auto outcome = outcomes.begin();
  if (!ties.empty()) {
    const Trial& winner = space.trials[ties.front()];
    if (outcome->status != Status::ok) {
      record(space.trials[winner.original], *outcome);
      return std::nullopt;
    }
    Winner& best = result.best.emplace(Winner{candidate_of(winner), winner.launched_grid});
    best.timing = timing_of(outcome++->samples_us);
    for (size_t i = 1; i < ties.size(); ++i) best.ties.push_back(candidate_of(space.trials[ties[i]]));
  }
  result.floor = timing_or_warning(space, "the floor", *outcome++).value_or(Timing{});
  result.empty_kernel = timing_or_warning(space, "the empty kernel", *outcome++).value_or(Timing{});
  if (space.workload.is_reduction())
    result.library_default = timing_or_warning(space, "the library's default", *outcome++);
  for (const std::string& peer : space.prepared.peers) {
    if (const auto timing = timing_or_warning(space, peer, *outcome++)) result.peers[peer] = *timing;
  }
  if (current)
    result.current =
        current_wins ? result.best->timing : timing_or_warning(space, "the current launch", *outcome);
  if (result.best) result.best->any_lengths = takes_any_lengths(bench, space, ties.front());
  add_findings(result, space);
  return result;
}

// Each pass that ends without a result has ruled out a config, so the loop ends.
WorkloadResult tune_workload(const Bench& bench, const harness::Workload& workload, const Axes& axes) {
  Space space = open_space(bench, workload, axes);
  check_any_legal(space);
  for (;;) {
    const Pool finalists = find_finalists(bench, space);
    if (finalists.empty() && workload.kernel) check_any_ran(space);
    const Pool ties = choose(bench, space, keep_safe(bench, space, finalists));
    if (ties.empty() && !finalists.empty()) continue;
    if (std::optional<WorkloadResult> result = confirm(bench, space, ties)) {
      if (result->best) settle_coverage(bench, space, ties.front(), *result);
      result->tuning_s = bench.budget.spent_s();
      return std::move(*result);
    }
  }
}

}  // namespace redtune::tuner
