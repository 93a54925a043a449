#include "tuner/check/check_cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "harness/data/pattern.hpp"
#include "runtime/errors.hpp"
#include "tuner/check/diagnose.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/search/kernel_configs.hpp"

namespace redtune::tuner {
namespace {

using harness::Extent;
using harness::Probe;

constexpr u64 largest_usual_input = 1 << 22;

std::vector<Extent> awkward_inputs(const harness::KernelSpec& spec, u64 block, u64 tile) {
  std::set<u64> sizes = {1, 2, 3, 33, 1000, 1024, 65536, 100003, (1 << 21) + 5, largest_usual_input};
  sizes.insert({block - 1, block, block + 1, tile - 1, tile, tile + 1, 2 * tile, 2 * tile + 1, 3 * tile,
                3 * tile + block, 5 * tile - 1, 700 * tile, std::min(tile, largest_usual_input) * tile});
  std::vector<Extent> inputs;
  for (const u64 n : sizes) {
    if (n > 0 && n <= largest_usual_input) inputs.push_back({1, n, n});
  }
  if (!harness::takes_rows(spec)) return inputs;
  for (const auto& [rows, columns] : std::initializer_list<std::pair<u64, u64>>{
           {2, 1}, {2, 3}, {33, 7}, {32, 32}, {3, tile + 1}, {64, 2 * tile}, {256, 1024}, {1001, 1023}}) {
    if (rows * columns > largest_usual_input) continue;
    inputs.push_back({rows, columns, columns});
    if (harness::takes_pitch(spec)) inputs.push_back({rows, columns, round_up(columns + 1, 32)});
  }
  return inputs;
}

// Every config gets a second look at a size of a few blocks: with data of the other sign, and for min and
// max, whose result hides most elements, with the extreme in many places.
void add_second_looks(std::vector<Probe>& cases, u64 tile) {
  auto chosen =
      std::ranges::find_if(cases, [&](const Probe& probe) { return probe.extent.elements() > 2 * tile; });
  Probe probe = chosen == cases.end() ? cases.back() : *chosen;
  if (!harness::is_unsigned(probe.spec.type)) cases.emplace_back(probe).flipped = true;
  if (probe.spec.op != "min" && probe.spec.op != "max") return;
  const u64 elements = probe.extent.elements();
  probe.launches = census_places(elements, 32);
  for (u64 i = 0; i < 96; ++i) probe.launches.emplace_back(harness::scramble(elements, i) % elements);
  cases.push_back(probe);
}

}  // namespace

Probe resized(Probe probe, Extent extent) {
  probe.extent = extent;
  probe.launches = harness::usual_launches(probe.spec, extent.elements());
  return probe;
}

bool is_legal(const Probe& probe, const DeviceLimits& device) {
  return harness::plan_kernel(probe.spec, probe.config, probe.extent, device).refusal.empty();
}

u64 tile_of(Probe probe, const DeviceLimits& device) {
  probe.spec.constraints.clear();
  probe.spec.finish = harness::KernelFinish::host;
  const harness::KernelPlan plan = harness::plan_kernel(probe.spec, probe.config, probe.extent, device);
  return plan.passes.empty() ? 1
                             : std::min<u64>(plan.passes[0].variables.at("elements_per_block"), u64{1} << 32);
}

std::vector<Probe> check_cases(const harness::KernelSpec& spec, const Axes& axes, const DeviceLimits& device,
                               const CheckOptions& options, std::vector<std::string>& notes) {
  const bool given = !options.configs.empty();
  std::vector<harness::Candidate> configs = given ? options.configs : kernel_configs(spec, axes);
  const size_t most_configs = given ? configs.size() : options.most_configs;
  if (configs.size() > most_configs) std::ranges::shuffle(configs, std::minstd_rand(configs.size()));
  std::vector<Probe> cases;
  size_t taken = 0;
  for (const harness::Candidate& config : configs) {
    if (taken == most_configs) {
      notes.push_back(
          fmt::format("This is a sample of the {} configs; --all takes every one.", configs.size()));
      break;
    }
    const Probe plain{spec, config, {1, largest_usual_input, largest_usual_input}};
    const u64 tile = tile_of(plain, device);
    std::vector<Extent> inputs = awkward_inputs(spec, volume(config.block), tile);
    std::erase_if(inputs, [&](Extent input) { return input.elements() > options.most_elements; });
    inputs.insert(inputs.end(), options.more_inputs.begin(), options.more_inputs.end());
    std::vector<Probe> own;
    for (const Extent input : inputs) {
      if (!is_legal(own.emplace_back(resized(plain, input)), device)) own.pop_back();
    }
    if (own.empty()) continue;
    ++taken;
    add_second_looks(own, tile);
    std::ranges::move(own, std::back_inserter(cases));
  }
  if (cases.empty()) {
    throw InputError(fmt::format(
        "{}: no launch is legal on any size that was tried (--shape adds one); on 65536 elements, {}: {}",
        spec.file, describe(configs.front()),
        harness::plan_kernel(spec, configs.front(), {1, 65536, 65536}, device).refusal));
  }
  std::ranges::stable_sort(cases, {}, [](const Probe& probe) { return probe.extent.elements(); });
  return cases;
}

}  // namespace redtune::tuner
