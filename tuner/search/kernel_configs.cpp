#include "tuner/search/kernel_configs.hpp"

#include <fmt/format.h>

#include "runtime/errors.hpp"
#include "tuner/report/describe.hpp"

namespace redtune::tuner {
namespace {

using harness::Candidate;
using harness::Definitions;

constexpr size_t max_kernel_configs = 100'000;

// With the parameters and the Ns that follow from the launch.
void complete(Candidate& config, const harness::KernelPlan& plan) {
  if (config.variant.starts_with(harness::case_prefix)) return;
  config.parameters = plan.passes.front().definitions;
  config.shared_bytes = plan.passes.front().launch.shared_bytes;
}

}  // namespace

std::vector<Candidate> kernel_configs(const harness::KernelSpec& spec, const Axes& axes) {
  const std::vector<Definitions> combinations = combinations_of(spec);
  const std::vector<u32> shared_bytes = axes.shared_bytes.empty() ? std::vector<u32>{0} : axes.shared_bytes;
  if (spec.as_case && (axes.blocks.size() != 1 || volume(axes.blocks[0]) != 1 || axes.grids.size() != 1 ||
                       axes.grids[0].rule != Grid::Rule::cover || shared_bytes != std::vector<u32>{0}))
    throw InputError(
        fmt::format("{}: a case has axes of its own, and takes no --block, --grid or --smem", spec.file));
  const double count = static_cast<double>(combinations.size() * shared_bytes.size()) *
                       static_cast<double>(axes.blocks.size() * axes.grids.size());
  if (count > max_kernel_configs) {
    throw InputError(fmt::format("{}: the space has {:.0f} configs; the limit is {}", spec.file, count,
                                 max_kernel_configs));
  }
  std::vector<Candidate> configs;
  for (const Dim3 block : axes.blocks) {
    for (const Grid grid : axes.grids) {
      for (const u32 bytes : shared_bytes) {
        for (const Definitions& swept : combinations)
          configs.push_back(
              {harness::variant_name(spec), block, grid, bytes, 1, harness::definitions_text(swept)});
      }
    }
  }
  return configs;
}

harness::KernelPlan plan_on(const harness::Workload& workload, const Candidate& config,
                            const DeviceLimits& device) {
  return harness::plan_kernel(workload.kernel.value(), config, harness::extent_of(workload), device);
}

std::optional<Candidate> current_config(const harness::Workload& workload, const DeviceLimits& device) {
  if (!workload.kernel) return std::nullopt;
  return workload.kernel->current.transform([&](const harness::CurrentLaunch& launch) {
    Candidate config{
        harness::variant_name(*workload.kernel), launch.block, launch.grid, 0, 1, launch.parameters};
    if (const harness::KernelPlan plan = plan_on(workload, config, device); plan.refusal.empty())
      complete(config, plan);
    return config;
  });
}

size_t add_kernel_config(Space& space, Candidate config) {
  const harness::KernelPlan plan = plan_on(space.workload, config, space.rules.device.limits);
  Trial trial{.original = space.trials.size()};
  if (plan.refusal.empty()) {
    complete(config, plan);
    trial.launched_grid = plan.passes.front().launch.grid;
    trial.launches = static_cast<u32>(plan.passes.size());
  } else {
    trial.verdict = Verdict::refused;
    trial.reason = plan.refusal;
  }
  // The variant is a stand-in, for the rule that settles ties.
  trial.config = {.block = config.block, .grid = config.grid, .shared_bytes = config.shared_bytes};
  trial.own = config;
  const auto [entry, is_new] = space.by_launches.emplace(own_signature(config), trial.original);
  if (is_new) space.trials.push_back(std::move(trial));
  return entry->second;
}

size_t own_signature(const Candidate& config) { return std::hash<std::string>()(describe(config)); }

std::set<std::string> definitions_needed(const Space& space) {
  std::set<std::string> definitions;
  for (const Trial& trial : space.trials) {
    for (const harness::Pass& pass :
         plan_on(space.workload, candidate_of(trial), space.rules.device.limits).passes)
      definitions.insert(pass.definitions);
  }
  return definitions;
}

void check_any_ran(const Space& space) {
  check_any_legal(space);
  const auto ran = [](Verdict verdict) {
    return verdict != Verdict::refused && verdict != Verdict::compile_failed;
  };
  if (std::ranges::any_of(space.trials, ran, &Trial::verdict)) return;
  const Trial& first = *std::ranges::find(space.trials, Verdict::compile_failed, &Trial::verdict);
  throw InputError(fmt::format("{} does not compile:\n{}", space.workload.kernel->kernel, first.reason));
}

}  // namespace redtune::tuner
