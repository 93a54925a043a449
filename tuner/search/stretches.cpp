#include "tuner/search/stretches.hpp"

#include <cmath>

#include "tuner/search/estimate.hpp"

namespace redtune::tuner {
namespace {

using Times = SizeTimes::mapped_type;

constexpr Margin merge_cost = {0.01, 0.1};
constexpr Margin boundary_cost = {0.02, 0.2};

auto least(const Times& values) {
  return *std::ranges::min_element(values, {}, [](const auto& entry) { return entry.second; });
}

// Each config's loss against the fastest, for those that are close enough to it.
Times losses_at(const Times& times_us) {
  const double best_us = least(times_us).second;
  Times losses;
  for (const auto& [config, time_us] : times_us) {
    if (merge_cost.admits(time_us, best_us)) losses[config] = time_us / best_us - 1;
  }
  return losses;
}

Times sum_of_common(const Times& a, const Times& b) {
  Times sums;
  for (const auto& [config, loss] : a) {
    if (b.contains(config)) sums[config] = loss + b.at(config);
  }
  return sums;
}

// What `other` loses against `own`, in units of boundary_cost. One that cannot run at all loses much.
double loss_of(const Times& times_us, size_t other, size_t own) {
  if (!times_us.contains(other)) return 100;
  return std::max((times_us.at(other) - times_us.at(own)) / boundary_cost.at(times_us.at(own)), 1e-3);
}

// Where the two configs' times would cross if they were straight lines over the logarithm of the size. So
// the gap goes mostly to the config that does well on both of its sides.
void place_boundary(const SizeTimes& times_us, Stretch& lower, Stretch& upper) {
  const u64 low = lower.measured.max;
  const u64 high = upper.measured.min;
  const double early = loss_of(times_us.at(low), upper.config, lower.config);
  const double late = loss_of(times_us.at(high), lower.config, upper.config);
  const double ratio = static_cast<double>(high) / static_cast<double>(low);
  const double crossing = static_cast<double>(low) * std::pow(ratio, early / (early + late));
  lower.sizes.max = std::clamp(static_cast<u64>(crossing), low, high - 1);
  upper.sizes.min = lower.sizes.max + 1;
  lower.ends_in_doubt = std::min(early, late) > 1 && high - low > 1;
}

}  // namespace

// Making each stretch as long as it can be gives the fewest.
std::vector<Stretch> make_table(SizeTimes times_us) {
  std::erase_if(times_us, [](const auto& entry) { return entry.second.empty(); });
  std::vector<Stretch> table;
  Times losses;
  for (const auto& [size, times] : times_us) {
    losses = sum_of_common(losses, losses_at(times));
    if (losses.empty()) {
      losses = losses_at(times);
      table.push_back({.measured = {size, size}});
    }
    Stretch& stretch = table.back();
    stretch.config = least(losses).first;
    stretch.measured.max = size;
    stretch.sizes = stretch.measured;
  }
  for (size_t i = 1; i < table.size(); ++i) place_boundary(times_us, table[i - 1], table[i]);
  return table;
}

}  // namespace redtune::tuner
