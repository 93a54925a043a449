#include "tuner/search/range.hpp"

#include <fmt/format.h>

#include <memory>
#include <ranges>

#include "harness/catalog.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/search/confirm.hpp"
#include "tuner/search/kernel_builds.hpp"
#include "tuner/search/kernel_configs.hpp"
#include "tuner/search/race.hpp"
#include "tuner/search/screen.hpp"
#include "tuner/search/size_ladder.hpp"
#include "tuner/search/stretches.hpp"

namespace redtune::tuner {
namespace {

constexpr double range_effort = 0.5;
constexpr size_t nominees_a_size = 4;
constexpr int boundary_refinements = 2;
constexpr const char* comparison_cut_short =
    "the budget ran out before every nominee was timed at every size";

class RangeTuner {
 public:
  RangeTuner(Bench bench, harness::Workload workload, const SizeRange& range, Axes axes)
      : bench_(std::move(bench)), ladder_{std::move(workload), range}, axes_(std::move(axes)) {
    bench_.method.effort *= range_effort;
  }

  std::vector<WorkloadResult> run(const Budget& budget) {
    bench_.budget = budget;
    std::vector<WorkloadResult> results;
    if (spaces_.empty()) {
      const Bench half = bench_.part(0.5);
      for_each_size(half, ladder_.rungs(), &RangeTuner::nominate);
      look_at_unseen(half);
      results = tabulate();
    }
    while (budget.left_s() > tabulating_s_ && !unfinished_sizes().empty()) {
      look_at_unseen(bench_.part(std::min(1 - tabulating_s_ / budget.left_s(), 0.7)));
      results = tabulate();
    }
    return results;
  }

 private:
  std::vector<WorkloadResult> tabulate() {
    const double start_s = bench_.budget.spent_s();
    std::vector<WorkloadResult> results;
    for (const Nominees& nominees : gather_nominees()) {
      take_up(nominees);
      for_each_size(bench_.part(0.55), ladder_.compared_sizes(), &RangeTuner::compare_nominees);
      for (int round = 0; round < boundary_refinements; ++round) {
        for_each_size(bench_.part(0.15), doubtful_sizes(), &RangeTuner::compare_nominees);
      }
      while (!confirm_table(results)) results.clear();
      if (!results.empty()) break;
    }
    tabulating_s_ = bench_.budget.spent_s() - start_s;
    if (results.empty()) return {without_winner()};
    results.front().warnings.append_range(warnings_);
    return results;
  }

  [[nodiscard]] std::vector<u64> doubtful_sizes() const {
    const std::vector<Stretch> table = make_table(times_us_);
    std::vector<u64> sizes;
    for (size_t i = 1; i < table.size() && bench_.budget.left_s() > 0; ++i) {
      const u64 size = ladder_.between(table[i - 1].measured.max, table[i].measured.min, 0.5);
      if (table[i - 1].ends_in_doubt && !times_us_.contains(size)) sizes.push_back(size);
    }
    return sizes;
  }

  using Work = void (RangeTuner::*)(const Bench&, double share, u64 size);

  void work_on(const Bench& bench, double share, u64 size, Work work) {
    const double start_s = bench.budget.spent_s();
    (this->*work)(bench, share, size);
    spent_s_[size] += bench.budget.spent_s() - start_s;
  }

  // The largest first: a range that does not fit the GPU fails before any time is spent. `work` takes its
  // share once the size is prepared, or the first size would pay for compiling what all of them use.
  void for_each_size(const Bench& bench, const std::vector<u64>& sizes, Work work) {
    const auto weight_of = [&](u64 size) {
      return sample_overhead_us + static_cast<double>(ladder_.bytes_at(size)) /
                                      std::max(bench.rules.device.peak_gb_per_s, 1.0) / 1e3;
    };
    for (size_t left = sizes.size(); left > 0; --left) {
      double weight_left = 0;
      for (size_t i = 0; i < left; ++i) weight_left += weight_of(sizes[i]);
      const u64 size = sizes[left - 1];
      work_on(bench, weight_of(size) / weight_left, size, work);
    }
  }

  // Those with the most unseen configs first.
  [[nodiscard]] std::vector<u64> unfinished_sizes() const {
    std::multimap<std::ptrdiff_t, u64, std::greater<>> by_unseen;
    for (const auto& [size, space] : spaces_) {
      if (const auto unseen = std::ranges::count(space.trials, budget_ran_out, &Trial::reason))
        by_unseen.emplace(unseen, size);
    }
    std::vector<u64> sizes;
    for (const auto& [unseen, size] : by_unseen) sizes.push_back(size);
    return sizes;
  }

  // Each visit has a fixed cost, so one size is finished before the next is begun.
  void look_at_unseen(const Bench& bench) {
    for (const u64 size : unfinished_sizes()) {
      if (bench.budget.left_s() > 0) work_on(bench, 1, size, &RangeTuner::nominate);
    }
  }

  void nominate(const Bench& bench, double share, u64 size) {
    Space opened = with_history(size, open_space(bench, ladder_.at(size), axes_));
    Space& space = spaces_[size] = std::move(opened);
    if (size == ladder_.range.sizes.max) check_any_legal(space);
    Pool finalists = find_finalists(bench.part(share), space);
    if (finalists.empty() && ladder_.workload.kernel && size == ladder_.range.sizes.max) check_any_ran(space);
    finalists.resize(std::min(finalists.size(), nominees_a_size));
    finalists_[size] = std::move(finalists);
  }

  // A user's kernel has a list for each build, of which the next is tried if none of one list's is right.
  [[nodiscard]] std::vector<Nominees> gather_nominees() const {
    if (ladder_.workload.kernel) {
      std::vector<harness::Workload> workloads;
      for (const u64 size : ladder_.compared_sizes()) workloads.push_back(ladder_.at(size));
      return rank_builds(spaces_, workloads, nominees_a_size);
    }
    Nominees all;
    for (const auto& [size, finalists] : finalists_) {
      for (const size_t index : finalists) all.push_back({spaces_.at(size).trials[index].config});
    }
    if (all.empty()) return {};
    return {all};
  }

  void take_up(const Nominees& nominees) {
    nominees_.clear();
    times_us_.clear();
    warnings_.erase(comparison_cut_short);
    for (const Nominee& nominee : nominees) {
      const auto is_known = [&](const Nominee& other) {
        return is_same(nominee.config, other.config) && nominee.parameters == other.parameters;
      };
      if (std::ranges::none_of(nominees_, is_known))
        nominees_.insert(std::ranges::lower_bound(nominees_, nominee.config, is_simpler, &Nominee::config),
                         nominee);
    }
  }

  [[nodiscard]] harness::Candidate candidate_for(const Nominee& nominee) const {
    return ladder_.workload.kernel ? own_candidate(*ladder_.workload.kernel, nominee)
                                   : harness::candidate_of(nominee.config);
  }

  [[nodiscard]] Space open_with(const Bench& bench, u64 size, const Nominees& nominees) const {
    if (!ladder_.workload.kernel)
      return open_space(bench, ladder_.at(size),
                        {.configs = {std::from_range, nominees | std::views::transform(&Nominee::config)}});
    const auto candidates =
        nominees | std::views::transform([&](const Nominee& nominee) { return candidate_for(nominee); });
    return open_kernel_space(bench, ladder_.at(size), {std::from_range, candidates});
  }

  void compare_nominees(const Bench& bench, double share, u64 size) {
    constexpr std::array<Margin, 2> cuts = {within_reach, Margin{0.03, 0.4}};
    Space space = open_with(bench, size, nominees_);
    Bench quick = bench.part(share);
    quick.method.exhaustive = false;
    screen(quick, space);
    Pool pool = contenders(space);
    for (const Margin cut : cuts) {
      keep_fastest(space, pool, pool.size(), cut);
      if (pool.empty()) break;
      const size_t samples = step_samples(quick, leader_us(space, pool), 2) / pool.size();
      sample(quick, space, pool, std::clamp<size_t>(samples, 2, 32));
    }
    auto& times_us = times_us_[size];
    for (size_t nominee = 0; nominee < nominees_.size(); ++nominee) {
      const size_t index = find_or_add(space, nominees_[nominee]);
      const Trial& trial = space.trials[space.trials[index].original];
      if (is_failure(trial.verdict)) withdraw(nominee, space.name, trial);
      if (is_contender(trial) && !withdrawn_.contains(describe(candidate_for(nominees_[nominee]))))
        times_us[nominee] = estimate(trial.samples_us).time_us;
    }
    const auto is_about_budget = [](const std::string& warning) {
      return warning.starts_with(budget_ran_out);
    };
    if (std::erase_if(space.warnings, is_about_budget) > 0) warnings_.emplace(comparison_cut_short);
    warnings_.merge(space.warnings);
  }

  // A config that fails at one size is trusted at none.
  void withdraw(size_t nominee, const std::string& where, const Trial& trial) {
    const std::string config = describe(candidate_for(nominees_[nominee]));
    if (!withdrawn_.insert(config).second) return;
    for (auto& [size, times_us] : times_us_) times_us.erase(nominee);
    warnings_.insert(fmt::format("{} is left out of the range: {} on {}: {}", config, name_of(trial.verdict),
                                 where, trial.reason));
  }

  // Every stretch is audited and timed at its sizes of the ladder, or at its first size if it has none.
  // False if a config failed, which changes the table.
  bool confirm_table(std::vector<WorkloadResult>& results) {
    for (const Stretch& stretch : make_table(times_us_)) {
      std::vector<u64> sizes;
      for (const auto& [size, space] : spaces_) {
        if (size >= stretch.measured.min && size <= stretch.measured.max &&
            times_us_[size].contains(stretch.config))
          sizes.push_back(size);
      }
      if (sizes.empty()) sizes.push_back(stretch.measured.min);
      for (const u64 size : sizes) {
        const size_t left = spaces_.size() - std::min(results.size(), spaces_.size() - 1);
        std::optional<WorkloadResult> result =
            confirm_at(bench_.part(1 / static_cast<double>(left)), size, stretch.config);
        if (!result) return false;
        result->coverage = coverage_of(stretch.sizes);
        results.push_back(std::move(*result));
      }
    }
    return true;
  }

  std::optional<WorkloadResult> confirm_at(const Bench& bench, u64 size, size_t nominee) {
    Space space = with_history(size, open_with(bench, size, {nominees_[nominee]}));
    const size_t index = find_or_add(space, nominees_[nominee]);
    const size_t original = space.trials[index].original;
    Pool pool = {original};
    if (!is_failure(space.trials[original].verdict)) audit(bench, space, pool);
    std::optional<WorkloadResult> result;
    if (space.trials[original].verdict == Verdict::ok) result = confirm(bench, space, {index});
    if (result) {
      result->tuning_s = spent_s_[size] + bench.budget.spent_s();
    } else {
      withdraw(nominee, space.name, space.trials[original]);
    }
    return result;
  }

  // For a size that has been opened again: all that the ladder learnt of it.
  [[nodiscard]] Space with_history(u64 size, Space fresh) const {
    if (!spaces_.contains(size)) return fresh;
    Space space = spaces_.at(size);
    space.prepared.variants.merge(fresh.prepared.variants);
    return space;
  }

  size_t find_or_add(Space& space, const Nominee& nominee) const {
    if (ladder_.workload.kernel) return add_kernel_config(space, candidate_for(nominee));
    const Config& config = nominee.config;
    const auto found =
        std::ranges::find_if(space.trials, [&](const Trial& trial) { return is_same(trial.config, config); });
    return found == space.trials.end() ? add_config(space, config) : found - space.trials.begin();
  }

  // A matrix's other dimension was timed at one size only. Segments are also tried at nearby counts.
  [[nodiscard]] Coverage coverage_of(Range sizes) const {
    const Problem first = harness::problem_of(ladder_.at(sizes.min));
    const Problem last = harness::problem_of(ladder_.at(sizes.max));
    const Problem largest = ladder_.workload.is_reduction()
                                ? spaces_.at(ladder_.range.sizes.max).prepared.problem
                                : harness::problem_of(ladder_.workload);
    const Range columns = {first.columns, last.columns};
    if (largest.layout == Layout::segments) {
      const double per_element = static_cast<double>(largest.rows) / static_cast<double>(largest.columns);
      const auto segments_near = [&](u64 size) {
        return neighbourhood(static_cast<u64>(per_element * static_cast<double>(size)));
      };
      return {{segments_near(sizes.min).min, segments_near(sizes.max).max + 1}, columns};
    }
    // An unpadded whole array counts as one long row.
    const bool rows_vary = ladder_.range.dimension == 0 && largest.rows > 1;
    return rows_vary ? Coverage{sizes, {largest.columns, largest.columns}}
                     : Coverage{{last.rows, last.rows}, columns};
  }

  // The largest size, with why each config cannot win.
  WorkloadResult without_winner() {
    Space space =
        with_history(ladder_.range.sizes.max, open_space(bench_, ladder_.at(ladder_.range.sizes.max), axes_));
    space.warnings.merge(warnings_);
    return confirm(bench_, space, {}).value_or(WorkloadResult{});
  }

  Bench bench_;
  SizeLadder ladder_;
  Axes axes_;
  std::map<u64, Space> spaces_;    // Of the ladder's sizes.
  std::map<u64, Pool> finalists_;  // The best of each of those.
  Nominees nominees_;              // The simplest first, which therefore wins a draw.
  std::set<std::string> withdrawn_;
  SizeTimes times_us_;
  std::map<u64, double> spent_s_;
  double tabulating_s_ = 0;  // What the last table took, once its nominees were known.
  std::set<std::string> warnings_;
};

}  // namespace

Search range_search(const harness::Workload& workload, const SizeRange& range, const Axes& axes) {
  return [=, tuner = std::shared_ptr<RangeTuner>()](const Bench& bench) mutable {
    if (!tuner) tuner = std::make_shared<RangeTuner>(bench, workload, range, axes);
    return tuner->run(bench.budget);
  };
}

}  // namespace redtune::tuner
