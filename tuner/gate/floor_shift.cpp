#include "tuner/gate/floor_shift.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace redtune::tuner::gate {
namespace {

constexpr double chance_risk = 0.01;
constexpr double paired_share = 0.1;
constexpr double offset_margin = 1.5;  // Over the usual offset between processes.
constexpr double other_host_us = 1;

// The nearer to zero, or zero if their signs differ. A change that only the empty kernel shows is no shift.
double shared_part(double one, double other) {
  return std::clamp(one, std::min(other, 0.0), std::max(other, 0.0));
}

bool has_enough(const std::vector<Run>& runs) {
  return !runs.empty() && std::ranges::all_of(runs, [](const Run& run) {
    return std::min(run.samples_us.size(), run.control_us.size()) >= min_samples;
  });
}

}  // namespace

FloorShift floor_shift(const Floors& floors, bool paired, const Rules& rules) {
  if (!has_enough(floors.before) || !has_enough(floors.after)) return {};
  const Change change = estimate_change({.before = floors.before, .after = floors.after}, rules.noise);
  const double raw_us = change.by_us + change.control_by_us;
  // Traffic on the host's link delays every launch. The control removes one delay, but a winner may have
  // many.
  const double delay_us = shared_part(change.control_by_us, raw_us);
  const double offset_us =
      std::max(rules.min_change_us, rules.other_card ? other_host_us : gpu_min_change_us);
  if (!paired && change.before_us > 0 && std::abs(delay_us) > offset_margin * offset_us) {
    return {delay_us / change.before_us,
            fmt::format("an empty kernel took {:+.2f} µs against the baseline", change.control_by_us)};
  }

  const double shift_us = shared_part(change.by_us, raw_us);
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
