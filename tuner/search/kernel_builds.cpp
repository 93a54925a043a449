#include "tuner/search/kernel_builds.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "tuner/search/estimate.hpp"
#include "tuner/search/kernel_configs.hpp"
#include "tuner/search/race.hpp"

namespace redtune::tuner {
namespace {

struct Build {
  Nominees nominees;
  size_t sizes_missed = 0;
  size_t sizes_timed = 0;
  double loss = 0;  // The sum over the sizes of the logarithm of its best time over the best of all.
};

// A parameter may depend on the size, so builds are told apart at one size: the largest.
std::map<std::string, Pool> contenders_by_build(const Space& space, const harness::Workload& largest) {
  std::map<std::string, Pool> pools;
  for (const size_t index : contenders(space)) {
    const harness::KernelPlan plan =
        plan_on(largest, candidate_of(space.trials[index]), space.rules.device.limits);
    if (plan.refusal.empty()) pools[plan.passes.front().definitions].push_back(index);
  }
  return pools;
}

bool can_take(const Nominees& nominees, const harness::Workload& workload, const DeviceLimits& device) {
  return std::ranges::any_of(nominees, [&](const Nominee& nominee) {
    const harness::Candidate config = own_candidate(workload.kernel.value(), nominee);
    return plan_on(workload, config, device).refusal.empty();
  });
}

}  // namespace

harness::Candidate own_candidate(const harness::KernelSpec& spec, const Nominee& nominee) {
  const Config& launch = nominee.config;
  return {harness::variant_name(spec), launch.block, launch.grid, launch.shared_bytes, 1, nominee.parameters};
}

std::vector<Nominees> rank_builds(const std::map<u64, Space>& spaces,
                                  const std::vector<harness::Workload>& workloads, size_t count) {
  const Space& largest = spaces.rbegin()->second;
  std::map<std::string, Build> builds;
  for (const auto& [size, space] : spaces) {
    Pool fastest = contenders(space);
    keep_fastest(space, fastest, 1, within_reach);
    for (auto& [parameters, pool] : contenders_by_build(space, largest.workload)) {
      Build& build = builds[parameters];
      keep_fastest(space, pool, count, within_reach);
      for (const size_t index : pool) {
        const Trial& trial = space.trials[index];
        build.nominees.push_back(
            {trial.config, space.workload.is_case() ? trial.own.value().parameters : parameters});
      }
      ++build.sizes_timed;
      build.loss += std::log(leader_us(space, pool) / leader_us(space, fastest));
    }
  }
  std::vector<Build> ranking;
  for (auto& [parameters, build] : builds) {
    for (const harness::Workload& workload : workloads)
      build.sizes_missed += can_take(build.nominees, workload, largest.rules.device.limits) ? 0 : 1;
    ranking.push_back(std::move(build));
  }
  std::ranges::stable_sort(ranking, {}, [&](const Build& build) {
    return std::tuple(build.sizes_missed, spaces.size() - build.sizes_timed, build.loss);
  });
  return ranking | std::views::transform(&Build::nominees) | std::ranges::to<std::vector<Nominees>>();
}

}  // namespace redtune::tuner
