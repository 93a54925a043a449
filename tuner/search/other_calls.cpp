#include "tuner/search/other_calls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "harness/catalog.hpp"
#include "runtime/calls.hpp"
#include "runtime/errors.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/search/estimate.hpp"

namespace redtune::tuner {

using harness::Workload;

namespace {

// Well inside the 10% that a header may lose, which leaves room for noise and for the calls in between.
constexpr Margin keeps_up = {0.05, 0.2};
constexpr size_t comparison_samples = 15;

Config default_of(const Space& space) {
  return default_config(reduction_of(space.workload, space.prepared.problem), space.rules.device.limits);
}

// The trial that makes the default's launches, if the space has one.
std::optional<size_t> default_trial(const Space& space) {
  const Config usual = default_of(space);
  const auto found = space.by_launches.find(
      launch_signature(usual, plan_of(usual, space.workload, space.prepared, space.rules.device.limits)));
  return found == space.by_launches.end() ? std::nullopt : std::optional(found->second);
}

// Removes from the pool those that are behind the default on `other`, or fail on it. One that cannot take it
// stays, since the library then uses the default.
void keep_up_on(const Bench& bench, Space& space, Pool& pool, const Workload& other) {
  Axes axes;
  for (const size_t index : pool) axes.configs.push_back(space.trials[index].config);
  Space there = open_space(bench, other, axes);
  const auto place_of = [&](const Config& config) {
    const size_t added = add_config(there, config);
    return there.trials[added].original;
  };
  const size_t usual = place_of(default_of(there));
  std::set<size_t> distinct = {usual};
  for (const Config& config : axes.configs) distinct.insert(place_of(config));
  std::erase_if(distinct, [&](size_t index) { return there.trials[index].verdict != Verdict::skipped; });
  Pool timed(distinct.begin(), distinct.end());
  if (timed.size() > 1) sample(bench, there, timed, comparison_samples);
  space.warnings.merge(there.warnings);

  std::erase_if(pool, [&](size_t index) {
    const Config& config = space.trials[index].config;
    const size_t place = place_of(config);
    const Trial& trial = there.trials[place];
    if (place == usual || trial.verdict == Verdict::refused) return false;
    if (is_failure(trial.verdict)) {
      space.warnings.insert(fmt::format("{} fails on {}: {}", describe(harness::candidate_of(config)),
                                        there.name, trial.reason));
    }
    const std::vector<double>& usual_us = there.trials[usual].samples_us;
    return trial.samples_us.empty() || usual_us.empty() ||
           !keeps_up.admits(estimate(trial.samples_us).time_us, estimate(usual_us).time_us);
  });
}

// What cannot be tried counts as behind: a spent budget, a GPU without the room, a recording.
Pool keep_up_on_all(const Bench& bench, Space& space, Pool pool, const std::vector<Workload>& others) {
  if (!others.empty() && bench.budget.left_s() == 0) return {};
  try {
    for (const Workload& other : others) {
      if (!pool.empty()) keep_up_on(bench, space, pool, other);
    }
  } catch (const InputError&) {
    return {};
  }
  return pool;
}

void try_other_lengths(const Bench& bench, Space& space, const Pool& pool) {
  Pool untried;
  for (const size_t index : pool) {
    Trial& trial = space.trials[index];
    if (!trial.any_lengths && !needs_promise(space, trial.config)) untried.push_back(index);
    trial.any_lengths = trial.any_lengths.value_or(false);
  }
  const std::vector<Workload> others = other_lengths(space.workload, space.prepared.problem);
  for (const size_t index : keep_up_on_all(bench, space, untried, others))
    space.trials[index].any_lengths = true;
}

// A tensor that comes to a whole array, rows or columns gets an ordinary row of that layout, so it is varied
// as one.
Workload in_plain_layout(Workload workload, const Problem& problem) {
  if (workload.layout != Layout::tensor) return workload;
  workload.layout = problem.layout;
  workload.shape = {problem.rows, problem.columns};
  if (problem.layout == Layout::whole && problem.rows == 1) workload.shape = {problem.columns};
  workload.pitch = padded_pitch(problem);
  workload.axes.clear();
  workload.strides.clear();
  return workload;
}

// Two ends of the neighbourhood, and a size just past the tuned one, where a grid that fitted needs another
// wave. A power of two brings out bank conflicts.
std::vector<Workload> other_shapes(const Workload& workload, const Problem& problem) {
  const Range rows = neighbourhood(problem.rows);
  const Range columns = neighbourhood(problem.columns);
  std::vector<Workload> others;
  const auto add = [&](u64 row_count, u64 column_count) {
    Workload other = workload;
    other.input_file.clear();
    if (workload.pitch != 0) {
      column_count = std::min(column_count, workload.pitch - 1);
    } else if (workload.layout == Layout::columns && alignment_of(problem) == Alignment::aligned) {
      // The row matches only aligned rows, which steps of whole vectors keep so.
      const auto step = static_cast<i64>(pack_elements(problem.traits.element_bytes));
      column_count -= static_cast<i64>(column_count - problem.columns) % step;
    }
    other.shape = {row_count, column_count};
    if (workload.layout == Layout::whole && problem.rows == 1) {
      other.shape = {column_count};
      other.pitch = 0;
    }
    if (other.shape != workload.shape && !std::ranges::contains(others, other)) others.push_back(other);
  };
  add(problem.rows + problem.rows / 8, std::min(columns.max, problem.columns + problem.columns / 8 + 1));
  add(rows.min, columns.max);
  add(rows.max, std::bit_floor(columns.max));
  add(rows.min, columns.min);
  return others;
}

// One flat array has no shape for a config to depend on, unless its grid is fixed. Host data waits for the
// bus, and a batch's arrays are flat. A promise exempts segments, and without one they are tried with their
// lengths.
bool depends_on_shape(const Space& space, const Config& config) {
  const Workload& workload = space.workload;
  const Layout layout = served_layout(workload, space.prepared.problem);
  if (workload.kernel || workload.memory != Memory::device || workload.batch != 0) return false;
  if (layout != Layout::whole) return layout != Layout::segments;
  return space.prepared.problem.rows > 1 || config.grid.rule == Grid::Rule::blocks;
}

}  // namespace

Range neighbourhood(u64 size) { return {size - size / 3, size + size / 2}; }

std::vector<Workload> other_lengths(const Workload& workload, const Problem& problem) {
  using enum harness::StressLengths::Kind;
  const Range segments = neighbourhood(std::max<u64>(problem.rows, 1));
  const Range elements = neighbourhood(problem.columns);
  std::vector<Workload> others;
  const auto add = [&](harness::StressLengths stress, u64 element_count, u32 offset_bytes) {
    Workload& other = others.emplace_back(workload);
    other.shape = {element_count};
    other.stress = stress;
    other.offset_bytes = offset_bytes;
    other.lengths = {};
    other.offsets_file = other.input_file = "";
  };
  // Those that most configs fail come first. An offset width of 0 is the narrowest.
  add({part_used, segments.min}, elements.max, 0);
  add({even, segments.max}, elements.min, 0);
  add({one_only, segments.min}, elements.min, 8);
  add({heavy_tailed, segments.min}, elements.min, 0);
  add({one_huge, segments.max}, elements.max, 0);
  add({mostly_empty, std::max<u64>(problem.rows, 1)}, problem.columns, 0);
  add({even, segments.min}, elements.max, 8);
  return others;
}

Pool keep_safe(const Bench& bench, Space& space, const Pool& finalists) {
  if (!lengths_are_open(space.workload) || finalists.empty()) return finalists;
  try_other_lengths(bench, space, finalists);
  std::vector<std::string> compiled;
  compiled.reserve(space.prepared.variants.size());
  for (const auto& [name, variant] : space.prepared.variants) compiled.push_back(name);
  bench.measurer.prepare(space.workload, compiled);

  const std::optional<size_t> usual = default_trial(space);
  Pool safe = finalists;
  std::erase_if(safe,
                [&](size_t index) { return index != usual && space.trials[index].any_lengths != true; });
  if (safe.empty() && usual && is_contender(space.trials[*usual])) {
    safe = {*usual};
    space.trials[*usual].any_lengths = false;
    audit(bench, space, safe);
  }
  if (safe.empty()) return finalists;
  for (const size_t index : finalists) {
    if (!std::ranges::contains(safe, index))
      space.trials[index].exclusion =
          "not shown to keep up with the default on other lengths; --longest lets it win";
  }
  return safe;
}

bool takes_any_lengths(const Bench& bench, Space& space, size_t index) {
  if (!lengths_are_open(space.workload)) return false;
  try_other_lengths(bench, space, {index});
  return space.trials[index].any_lengths == true;
}

void settle_coverage(const Bench& bench, Space& space, size_t winner, WorkloadResult& result) {
  const Problem& problem = result.problem;
  const Coverage exact = {{problem.rows, problem.rows}, {problem.columns, problem.columns}};
  Winner& best = result.best.value();
  if (lengths_are_open(space.workload) && !best.any_lengths) {
    // On the shape that was tuned, the default's launches cannot lose to the default.
    best.any_lengths = winner == default_trial(space);
    if (best.any_lengths) {
      result.coverage = exact;
    } else {
      result.warnings.push_back(fmt::format(
          "the winner was not shown to keep up with the default on other lengths, so a header uses it "
          "only for calls that promise segments of at most {} elements",
          problem.longest_segment));
    }
  } else if (problem.layout == Layout::tensor ||  // Its row matches no other tensor.
             (depends_on_shape(space, space.trials[winner].config) &&
              keep_up_on_all(bench, space, {winner},
                             other_shapes(in_plain_layout(space.workload, problem), problem))
                  .empty())) {
    result.coverage = exact;
  }
  for (const std::string& warning : space.warnings) {
    if (!std::ranges::contains(result.warnings, warning)) result.warnings.push_back(warning);
  }
}

}  // namespace redtune::tuner
