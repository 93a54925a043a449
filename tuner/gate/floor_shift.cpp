#include "tuner/gate/floor_shift.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace redtune::tuner::gate {
namespace {

constexpr double chance_risk = 0.01;
constexpr double paired_share = 0.1;

bool has_enough(const std::vector<Run>& runs) {
  return !runs.empty() && std::ranges::all_of(runs, [](const Run& run) {
    return std::min(run.samples_us.size(), run.control_us.size()) >= min_samples;
  });
}

}  // namespace

FloorShift floor_shift(const Floors& floors, bool paired, const Rules& rules) {
  if (!has_enough(floors.before) || !has_enough(floors.after)) return {};
  const Change change = estimate_change({.before = floors.before, .after = floors.after}, rules.noise);
  // A floor that has stayed put while the empty kernel moved has not shifted.
  const double raw_us = change.by_us + change.control_by_us;
  const double shift_us = std::clamp(change.by_us, std::min(raw_us, 0.0), std::max(raw_us, 0.0));
  const double sure_us = std::abs(shift_us) - margin_us(change, chance_risk);
  if (sure_us <= 0 || change.before_us <= 0 || (paired && shift_us < 0)) return {};

  // A threshold below the default asks more of the kernels, not of the GPU.
  const double share = std::max(rules.threshold, Tolerance{}.threshold) + (paired ? paired_share : 0) +
                       (rules.other_card ? card_spread : 0);
  FloorShift shift{shift_us / change.before_us};
  if (sure_us > std::max({share * change.before_us, rules.min_change_us, gpu_min_change_us})) {
    shift.cause = fmt::format("the floor took {:.4g} µs, and {:.4g} µs in the baseline",
                              change.before_us + shift_us, change.before_us);
  }
  return shift;
}

}  // namespace redtune::tuner::gate
