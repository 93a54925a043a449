#include "tuner/check/check_cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <random>
#include <ranges>

#include "harness/data/pattern.hpp"
#include "runtime/errors.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/search/kernel_configs.hpp"

namespace redtune::tuner {
namespace {

using harness::Data;
using harness::Extent;
using harness::Probe;

constexpr u64 largest_usual_input = 1 << 22;
constexpr u64 largest_deep_input = 1 << 25;
// Enough for each thread to go round a loop that takes 16 elements at a time, twice.
constexpr u64 deep_thread_elements = 33;

// `outputs` outputs of `length` elements each.
Extent extent_for(Layout layout, u64 outputs, u64 length) {
  if (layout == Layout::columns) return {length, outputs, outputs};
  return {layout == Layout::rows ? outputs : 1, length, length};
}

// The first launch, whatever the constraints.
std::optional<harness::Pass> first_pass(Probe probe, const DeviceLimits& device) {
  probe.spec.constraints.clear();
  probe.spec.finish = harness::KernelFinish::host;
  harness::KernelPlan plan = harness::plan_kernel(probe.spec, probe.config, probe.extent, device);
  return plan.passes.empty() ? std::nullopt : std::optional(std::move(plan.passes.front()));
}

// For a case, the plan guesses it.
u64 block_of(const Probe& probe, const DeviceLimits& device) {
  const std::optional<harness::Pass> pass = first_pass(probe, device);
  return volume(pass ? pass->launch.block : probe.config.block);
}

// The cases of one config.
class Cases {
 public:
  Cases(const harness::KernelSpec& spec, const harness::Candidate& config, const DeviceLimits& device,
        const CheckOptions& options)
      : plain_{spec, config, {1, largest_usual_input, largest_usual_input}},
        device_(device),
        options_(options),
        block_(block_of(plain_, device)),
        // For rows and columns, a block's share depends on the shape.
        tile_(spec.layout == Layout::whole ? tile_of(plain_, device) : block_) {}

  void add_edges() {
    // Each of the six below 65536 leaves the longest tail that its own alignment allows.
    std::set<u64> lengths = {1,     2,     3,     33,     1000,          1024,
                             4099,  12288, 65504, 65520,  65528,         65532,
                             65534, 65535, 65536, 100003, (1 << 21) + 5, largest_usual_input};
    lengths.insert({block_ - 1, block_, block_ + 1, tile_ - 1, tile_, tile_ + 1, 2 * tile_, 2 * tile_ + 1,
                    3 * tile_, 3 * tile_ + block_, 5 * tile_ - 1, 700 * tile_,
                    std::min(tile_, largest_usual_input) * tile_});
    constexpr std::array<u64, 5> output_counts = {1, 33, 2, 257, 7};
    const u64 most = std::min(largest_usual_input, options_.most_elements);
    for (size_t turn = 0; const u64 length : lengths) {
      if (length == 0 || length > most) continue;
      const u64 outputs = output_counts.at(turn++ % output_counts.size());
      add(extent_for(layout(), std::min(outputs, most / length), length), usual());
    }
    if (!harness::takes_rows(plain_.spec)) return;
    for (const auto& [rows, columns] : std::initializer_list<std::pair<u64, u64>>{{2, 1},
                                                                                  {2, 3},
                                                                                  {33, 7},
                                                                                  {32, 32},
                                                                                  {3, tile_ + 1},
                                                                                  {64, 2 * tile_},
                                                                                  {256, 1024},
                                                                                  {1001, 1023},
                                                                                  {70001, 5},
                                                                                  {5, 70001}}) {
      if (rows * columns > largest_usual_input) continue;
      add({rows, columns, columns}, usual());
      if (harness::takes_pitch(plain_.spec)) add({rows, columns, round_up(columns + 1, 32)}, usual());
    }
  }

  // Every kind of value, on an input that fills no warp, and on one that takes each thread round its loops.
  void add_values(u64 seed) {
    const harness::KernelSpec& spec = plain_.spec;
    const bool loops = plain_.config.grid.rule != Grid::Rule::cover && layout() == Layout::whole;
    const std::optional<harness::Pass> pass = first_pass(plain_, device_);
    // A case's grid is not known, so take one that fills the GPU.
    const bool may_loop = spec.as_case && spec.is_reduction() && layout() == Layout::whole;
    const u64 threads = may_loop        ? u64{device_.multiprocessors} * device_.multiprocessor_threads
                        : loops && pass ? volume(pass->launch.grid) * block_
                                        : block_;
    // Just below a power of two, so that configs share their inputs, and every tail is as long as can be.
    const auto within = [&](u64 length, u64 most) {
      const u64 outputs = layout() == Layout::whole ? 1 : 5;
      return extent_for(layout(), outputs,
                        std::min({std::bit_ceil(length), most, options_.most_elements / outputs}) - 1);
    };
    const u64 deep = std::max(deep_thread_elements * threads, 4 * tile_);
    add(extent_for(layout(), 3, 3), harness::value_launches(spec, seed));
    add(within(deep, largest_deep_input), harness::scattered_launches(spec, seed));
    // Larger sums would not be exact in f32.
    add(within(deep, largest_usual_input), harness::value_launches(spec, seed));
  }

  void add_random(u64 seed) {
    for (u64 i = 0; i < 6; ++i) {
      const u64 bits = harness::scramble(seed, i);
      const u64 most = std::min({u64{4096} << (2 * i), options_.most_elements, largest_usual_input});
      const u64 outputs = layout() == Layout::whole ? 1 : 1 + (bits >> 40) % 40;
      add(extent_for(layout(), outputs, 1 + bits % divide_up(most, outputs)), usual());
    }
  }

  // As it is, or not at all.
  bool add_exactly(Extent extent, std::vector<Data> launches, const std::string& input_file = {}) {
    Probe probe = plain_;
    probe.extent = extent;
    if (!is_legal(probe, device_) || !options_.allows(probe)) return false;
    probe.launches = std::move(launches);
    probe.input_file = input_file;
    const auto same = [&](const Probe& other) {
      return other.extent == extent && other.launches == probe.launches;
    };
    if (std::ranges::none_of(probes, same)) probes.push_back(std::move(probe));
    return true;
  }

  std::vector<Probe> probes;

 private:
  // A size that the constraints refuse gives way to the next that they allow, so that they hide no loop.
  void add(Extent wanted, const std::vector<Data>& launches) {
    for (const u64 multiple : {u64{1}, u64{2}, u64{4}, u64{8}, u64{16}, u64{32}, block_, tile_, 2 * tile_,
                               std::bit_ceil(wanted.columns)}) {
      const u64 columns = round_up(wanted.columns, multiple);
      const u64 pitch = wanted.pitch == wanted.columns ? columns : round_up(columns + 1, 32);
      for (const u64 rows : std::set{wanted.rows, wanted.rows == 1 && layout() == Layout::whole
                                                      ? 1
                                                      : round_up(wanted.rows, std::min<u64>(multiple, 32))}) {
        const bool fits = rows * columns <= std::min(options_.most_elements, 2 * largest_deep_input);
        if (fits && add_exactly({rows, columns, pitch}, launches)) return;
      }
    }
  }

  [[nodiscard]] Layout layout() const { return plain_.spec.layout; }
  [[nodiscard]] std::vector<Data> usual() const { return harness::usual_launches(plain_.spec); }

  Probe plain_;
  const DeviceLimits& device_;
  const CheckOptions& options_;
  u64 block_;
  u64 tile_;
};

}  // namespace

bool is_legal(const Probe& probe, const DeviceLimits& device) {
  return harness::plan_kernel(probe.spec, probe.config, probe.extent, device).refusal.empty();
}

u64 tile_of(const Probe& probe, const DeviceLimits& device) {
  const std::optional<harness::Pass> pass = first_pass(probe, device);
  return pass ? std::min<u64>(pass->variables.at("elements_per_block"), u64{1} << 32) : 1;
}

std::vector<Probe> fresh_cases(const Probe& like, const DeviceLimits& device, const CheckOptions& options,
                               u64 seed) {
  Cases cases(like.spec, like.config, device, options);
  cases.add_edges();
  cases.add_values(seed);
  cases.add_random(seed);
  return std::move(cases.probes);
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
    Cases own(spec, config, device, options);
    own.add_edges();
    own.add_values(taken);
    for (const Extent input : options.more_inputs)
      own.add_exactly(input, harness::thorough_launches(spec, taken));
    if (!options.input_file.empty())
      own.add_exactly(options.file_extent, {{Data::Kind::file}, {Data::Kind::file}}, options.input_file);
    taken += own.probes.empty() ? 0 : 1;
    cases.append_range(own.probes | std::views::as_rvalue);
  }
  const auto refusal_of = [&](Extent extent) {
    return spec.as_case ? "breaks a c.require"
                        : harness::plan_kernel(spec, configs.front(), extent, device).refusal;
  };
  if (cases.empty()) {
    throw InputError(fmt::format(
        "{}: no launch is legal on any size that was tried (--shape adds one); on 65536 elements, {}: {}",
        spec.file, describe(configs.front()), refusal_of({1, 65536, 65536})));
  }
  if (!options.input_file.empty() && !std::ranges::contains(cases, options.input_file, &Probe::input_file)) {
    throw InputError(fmt::format("{}: no launch is legal on it; {}: {}", options.input_file,
                                 describe(configs.front()), refusal_of(options.file_extent)));
  }
  std::ranges::stable_sort(cases, {}, [](const Probe& probe) { return probe.extent.elements(); });
  return cases;
}

}  // namespace redtune::tuner
