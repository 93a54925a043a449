#include "tuner/search/race.hpp"

#include <bit>
#include <tuple>

#include "redtune/defaults.hpp"
#include "tuner/search/screen.hpp"

namespace redtune::tuner {
namespace {

constexpr size_t max_finalists = 12;
constexpr size_t max_round_samples = 64;
constexpr size_t least_choice_samples = 5;
constexpr size_t max_choice_samples = 151;
// The audit, the choice and the winner's timing, in units of one round of the race.
constexpr double closing_steps = 4;

// Every round takes about as many samples in all, so each survivor gets twice those of the round before.
void race(const Bench& bench, Space& space, Pool& pool, size_t wanted) {
  const size_t entrants = pool.size();
  keep_fastest(space, pool, entrants, within_reach);
  if (pool.size() <= wanted) return;
  const auto rounds_left = [&] { return static_cast<double>(std::bit_width(pool.size() / wanted)); };
  const auto round_samples = [&] {
    return step_samples(bench, leader_us(space, pool), rounds_left() + closing_steps);
  };
  // One sample is a poor guide, so as many go on as one round can take, and at least a tenth.
  const size_t samples_so_far = space.trials[pool.back()].samples_us.size();
  const size_t generous = bench.budget.left_s() == unlimited ? entrants / 10 : 0;
  pool.resize(std::clamp(std::max(round_samples(), generous) / samples_so_far, wanted, pool.size()));
  for (const double rounds = rounds_left(); pool.size() > wanted;) {
    bench.progress.step(space.name, "racing", static_cast<size_t>(rounds - rounds_left()),
                        static_cast<size_t>(rounds));
    sample(bench, space, pool, std::clamp<size_t>(round_samples() / pool.size(), 1, max_round_samples));
    keep_fastest(space, pool, std::max(pool.size() / 2, wanted), within_reach);
  }
}

auto complexity(const Config& config) {
  const VariantInfo& variant = info(config.variant);
  const Dim3 block = config.block;
  // A variant that the library compiles anyway adds no kernel to the user's program.
  const bool built_in = std::ranges::any_of(
      std::array{Layout::whole, Layout::rows, Layout::columns, Layout::segments, Layout::tensor},
      [&](Layout layout) { return is_default(variant.id, layout); });
  return std::tuple(config.streams, !built_in, variant.finish == Finish::relaunch, variant.id,
                    config.shared_bytes, block.z > 1, block.y > 1, !is_power_of_two(volume(block)),
                    config.grid.rule == Grid::Rule::blocks, volume(block), block.z, block.y,
                    config.grid.count, block.x, config.grid.rule, config.chunk_bytes);
}

}  // namespace

double leader_us(const Space& space, const Pool& pool) {
  return estimate(space.trials[pool.front()].samples_us).time_us;
}

void keep_fastest(const Space& space, Pool& pool, size_t most, Margin margin) {
  std::vector<std::pair<double, size_t>> ranking;
  ranking.reserve(pool.size());
  for (const size_t index : pool)
    ranking.emplace_back(estimate(space.trials[index].samples_us).time_us, index);
  std::ranges::sort(ranking, [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first
                              : is_simpler(space.trials[a.second].config, space.trials[b.second].config);
  });
  pool.clear();
  for (const auto& [time_us, index] : ranking) {
    if (pool.size() < most && margin.admits(time_us, ranking.front().first)) pool.push_back(index);
  }
}

// When every finalist is wrong, so probably are many more: each new audit takes four times as many.
Pool find_finalists(const Bench& bench, Space& space) {
  for (size_t wanted = max_finalists;; wanted = std::min(4 * wanted, space.trials.size())) {
    screen(bench, space);
    Pool pool = contenders(space);
    if (pool.empty()) return pool;
    race(bench, space, pool, wanted);
    audit(bench, space, pool);
    race(bench, space, pool, max_finalists);
    if (!pool.empty()) return pool;
  }
}

Pool choose(const Bench& bench, Space& space, Pool finalists) {
  if (finalists.size() <= 1) return finalists;
  bench.progress.step(space.name, "choosing", 0, 1);
  const size_t samples = 3 * step_samples(bench, leader_us(space, finalists), 3) / 2 / finalists.size();
  std::vector<Estimate> estimates;
  for (const auto& fresh :
       sample(bench, space, finalists, std::clamp(samples, least_choice_samples, max_choice_samples))) {
    estimates.push_back(estimate(fresh));
  }
  const auto fastest = std::ranges::min_element(estimates, {}, &Estimate::time_us);
  Pool ties;
  for (size_t i = 0; i < finalists.size(); ++i) {
    if (is_tie(estimates[i], *fastest)) ties.push_back(finalists[i]);
  }
  std::ranges::sort(ties, is_simpler, [&](size_t index) { return space.trials[index].config; });
  return ties;
}

bool is_simpler(const Config& a, const Config& b) { return complexity(a) < complexity(b); }

}  // namespace redtune::tuner
