#include "tuner/search/space.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/catalog.hpp"
#include "redtune/defaults.hpp"
#include "runtime/calls.hpp"
#include "runtime/errors.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/search/default_space.hpp"

namespace redtune::tuner {

namespace {

template <class Value>
std::vector<Value> given_or(const std::vector<Value>& given, const auto& make_default) {
  return given.empty() ? make_default() : given;
}

std::vector<Variant> product_variants(const Axes& axes, const Problem& problem, const DeviceLimits& device) {
  if (axes.only_listed()) return {};
  return given_or(axes.variants, [&] { return default_variants(problem, device); });
}

// Calls visit(variant, block, grids, shared_bytes): the default grids and Ns depend on the first two.
void for_each_block(const Axes& axes, const Problem& problem, const DeviceLimits& device, const auto& visit) {
  for (const Variant variant : product_variants(axes, problem, device)) {
    for (const Dim3 block : given_or(axes.blocks, [&] { return default_blocks(variant, problem, device); })) {
      visit(variant, block,
            given_or(axes.grids, [&] { return default_grids(variant, block, problem, device); }),
            given_or(axes.shared_bytes, [&] { return default_shared_bytes(variant, block, problem); }));
    }
  }
}

// In floating point, which no product of five lists overflows.
double count_of(const auto& axis) { return static_cast<double>(std::max<size_t>(axis.size(), 1)); }

void check_count(double configs, bool exact) {
  if (configs <= max_space_configs) return;
  throw InputError(fmt::format("the space has {}{:.0f} configs; the limit is {}", exact ? "" : "at least ",
                               configs, max_space_configs));
}

void check_block(Dim3 block, const DeviceLimits& device) {
  if (const std::string refusal = block_refusal(block, device); !refusal.empty()) throw InputError(refusal);
}

const harness::CompiledVariant& compiled_of(const harness::Prepared& prepared, Variant variant) {
  static const harness::CompiledVariant not_compiled;
  const auto found = prepared.variants.find(info(variant).name);
  return found == prepared.variants.end() ? not_compiled : found->second;
}

std::string_view exclusion_of(const Plan& plan, const Rules& rules) {
  if (plan.host_states > 0) return "finishes on the host, and the result is wanted on the device";
  if (plan.deterministic || rules.allow_nondeterministic) return "";
  return "its bits may differ from run to run; --allow-nondeterministic lets it win";
}

void describe_plan(Trial& trial, const Plan& plan, const Space& space) {
  const DeviceLimits& device = space.rules.device.limits;
  const u64 threads = volume(trial.config.block);
  const KernelLimits& kernel = compiled_of(space.prepared, trial.config.variant).limits;
  if (!plan.launches.empty()) trial.launched_grid = plan.launches.front().grid;
  trial.launches = static_cast<u32>(plan.launches.size());
  trial.occupancy =
      static_cast<double>(threads * resident_blocks(threads, trial.config.shared_bytes, device, kernel)) /
      device.multiprocessor_threads;
  trial.bound_us =
      lower_bound(plan, space.prepared.problem, space.rules.device, space.rules.warm_cache).time_us;
  trial.exclusion = exclusion_of(plan, space.rules);
}

// A space that has nothing else keeps them: its winner's row then asks for a promise.
void exclude_fixed_teams(Space& space) {
  const auto has_need = [&](const Trial& trial) { return needs_promise(space, trial.config); };
  const auto is_other = [&](const Trial& trial) {
    return trial.verdict == Verdict::skipped && !has_need(trial);
  };
  if (std::ranges::none_of(space.trials, is_other)) return;
  for (Trial& trial : space.trials) {
    if (has_need(trial)) trial.exclusion = "it is far behind on some lengths; --longest lets it win";
  }
}

}  // namespace

bool lengths_are_open(const harness::Workload& workload) {
  return workload.layout == Layout::segments && workload.longest == 0 && workload.memory == Memory::device &&
         !workload.kernel;
}

bool needs_promise(const Space& space, const Config& config) {
  if (!lengths_are_open(space.workload)) return false;
  // Reading by words gains a percent or two on short segments, and loses over 10% on some others.
  if (config.variant == Variant::segments_words) return true;
  return needs_even_lengths(config.variant) &&
         !needs_even_lengths(default_config(space.prepared.problem, space.rules.device.limits).variant);
}

void check_size(const Axes& axes) {
  const bool all_given = !(axes.variants.empty() || axes.blocks.empty() || axes.grids.empty() ||
                           axes.shared_bytes.empty() || axes.streams.empty());
  check_count(count_of(axes.variants) * count_of(axes.blocks) * count_of(axes.grids) *
                  count_of(axes.shared_bytes) * count_of(axes.streams) * count_of(axes.chunk_bytes),
              all_given);
}

void check_axes(const Axes& given, const harness::Workload& workload, const DeviceLimits& device) {
  const Axes axes = with_call_defaults(given, workload, harness::problem_of(workload), device);
  for (const Dim3 block : axes.blocks) check_block(block, device);
  for (const Config& config : axes.configs) check_block(config.block, device);
  auto configs = static_cast<double>(axes.configs.size());
  for_each_block(axes, harness::problem_of(workload), device,
                 [&](Variant, Dim3, const auto& grids, const auto& shared_bytes) {
                   configs += count_of(grids) * count_of(shared_bytes) * count_of(axes.streams) *
                              count_of(axes.chunk_bytes);
                 });
  check_count(configs, !axes.streams.empty());
}

void check_any_legal(const Space& space) {
  const auto is_refused = [](const Trial& trial) { return trial.verdict == Verdict::refused; };
  if (!std::ranges::all_of(space.trials, is_refused)) return;
  if (space.trials.empty()) throw InputError("no variant serves this workload on this GPU");
  const size_t count = space.trials.size();
  throw InputError(fmt::format("{}: {}",
                               count == 1 ? "the config is not legal"
                                          : fmt::format("none of the {} configs is legal; the first", count),
                               space.trials.front().reason));
}

std::vector<std::string> variants_needed(const Axes& axes, const harness::Workload& workload,
                                         const DeviceLimits& device) {
  const Problem problem = harness::problem_of(workload);
  const std::vector<Variant> product =
      product_variants(with_call_defaults(axes, workload, problem, device), problem, device);
  std::set<Variant> wanted(product.begin(), product.end());
  for (const Config& config : axes.configs) wanted.insert(config.variant);
  wanted.insert(default_config(reduction_of(workload, problem), device).variant);
  std::vector<std::string> names;
  for (const VariantInfo& variant : variants) {
    // The default for segments depends on their number, which is not known yet.
    const bool may_be_default = problem.layout == Layout::segments && is_default(variant.id, problem.layout);
    const bool runs = serves(variant, problem.layout) && serves(variant, served_layout(workload, problem)) &&
                      variant.min_architecture <= device.architecture;
    if (runs && (may_be_default || wanted.contains(variant.id))) names.emplace_back(variant.name);
  }
  return names;
}

void add_configs(Space& space, const Axes& given) {
  const Problem& problem = space.prepared.problem;
  const DeviceLimits& device = space.rules.device.limits;
  std::set<std::string> added;
  const auto add_first = [&](const Config& config) {
    if (added.insert(describe(harness::candidate_of(config))).second) add_config(space, config);
  };
  if (given.none_given() && given.configs.empty())
    add_first(default_config(reduction_of(space.workload, problem), device));
  const Axes axes = with_call_defaults(given, space.workload, problem, device);
  const std::vector<u32> chunks = given_or(axes.chunk_bytes, [] { return std::vector<u32>{0}; });
  const auto add_with_chunks = [&](Config config) {
    for (const u32 chunk_bytes : chunks) {
      config.chunk_bytes = chunk_bytes;
      if (added.empty() || !added.contains(describe(harness::candidate_of(config))))
        add_config(space, config);
    }
  };
  std::ranges::for_each(axes.configs, add_first);
  for_each_block(
      axes, problem, device, [&](Variant variant, Dim3 block, const auto& grids, const auto& shared_bytes) {
        for (const Grid grid : grids) {
          for (const u32 bytes : shared_bytes) {
            Config config = {variant, block, grid, bytes, 1};
            for (const u32 streams : given_or(axes.streams, [&] { return default_streams(config); })) {
              config.streams = streams;
              add_with_chunks(config);
            }
          }
        }
      });
  exclude_fixed_teams(space);
}

size_t add_config(Space& space, const Config& config) {
  const size_t index = space.trials.size();
  Trial& trial = space.trials.emplace_back(Trial{.config = config, .original = index});
  const Plan plan = plan_of(config, space.workload, space.prepared, space.rules.device.limits);
  if (!plan.refusal.empty()) {
    trial.verdict = Verdict::refused;
    trial.reason = plan.refusal;
    return index;
  }
  describe_plan(trial, plan, space);
  trial.original = space.by_launches.emplace(launch_signature(config, plan), index).first->second;
  const std::string& error = compiled_of(space.prepared, config.variant).error;
  if (!error.empty()) {
    // The report keeps the compiler's whole log once, with the variant.
    trial.verdict = Verdict::compile_failed;
    trial.reason = error.substr(0, std::min<size_t>(error.find('\n'), 200));
  } else if (trial.original != index) {
    trial.verdict = Verdict::equivalent;
    trial.reason = "same launches as " + describe(harness::candidate_of(space.trials[trial.original].config));
  }
  return index;
}

harness::Candidate candidate_of(const Trial& trial) {
  return trial.own ? *trial.own : harness::candidate_of(trial.config);
}

Plan plan_of(const Config& config, const harness::Workload& workload, const harness::Prepared& prepared,
             const DeviceLimits& device) {
  return make_plan(config, reduction_of(workload, prepared.problem), device,
                   compiled_of(prepared, config.variant).limits);
}

size_t launch_signature(const Config& config, const Plan& plan) {
  std::u32string words = {static_cast<char32_t>(config.variant), plan.streams, config.chunk_bytes};
  for (const Launch& launch : plan.launches) {
    const auto [grid, block] = std::pair(launch.grid, launch.block);
    for (const u32 word : {static_cast<u32>(launch.stage), launch.stream, grid.x, grid.y, grid.z, block.x,
                           block.y, block.z, launch.shared_bytes, launch.cluster_blocks, launch.args.tile,
                           static_cast<u32>(launch.args.rows), static_cast<u32>(launch.args.columns)}) {
      words.push_back(word);
    }
    // The rest of TensorArgs follows from the variant and the problem.
    const TensorArgs& args = launch.args;
    for (const u64 word : {u64{args.lanes}, args.first_output, args.end_output})
      words.push_back(static_cast<u32>(word));
  }
  return std::hash<std::u32string>{}(words);
}

bool is_same(const Config& a, const Config& b) {
  const auto parts = [](const Config& c) {
    return std::tuple(c.variant, c.block.x, c.block.y, c.block.z, c.grid.rule, c.grid.count, c.shared_bytes,
                      c.streams, c.chunk_bytes);
  };
  return parts(a) == parts(b);
}

Pool contenders(const Space& space) {
  Pool pool;
  for (size_t index = 0; index < space.trials.size(); ++index) {
    if (is_contender(space.trials[index])) pool.push_back(index);
  }
  return pool;
}

}  // namespace redtune::tuner
