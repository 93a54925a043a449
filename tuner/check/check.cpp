#include "tuner/check/check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/user/kernel_plan.hpp"
#include "runtime/errors.hpp"
#include "tuner/check/check_cases.hpp"
#include "tuner/check/diagnose.hpp"
#include "tuner/report/describe.hpp"

namespace redtune::tuner {
namespace {

using harness::Observation;
using harness::Probe;
using harness::Status;

constexpr u64 int_range = u64{1} << 31;
constexpr double longest_huge_launch_s = 2;

// What kernels commonly take for granted, the mildest first.
const std::vector<std::string> block_assumptions = {"block % 32 == 0",
                                                    "block >= 64",
                                                    "is_power_of_two(block)",
                                                    "is_power_of_two(block) && block >= 64",
                                                    "block <= 512",
                                                    "is_power_of_two(block) && block <= 256",
                                                    "block == 1024",
                                                    "block == 512",
                                                    "block == 256",
                                                    "block == 128",
                                                    "block == 32"};
const std::vector<std::string> size_assumptions = {"n % 2 == 0", "n % 4 == 0", "n % block == 0",
                                                   "n % elements_per_block == 0", "is_power_of_two(n)"};

struct Case {
  Probe probe;
  Observation seen;
  bool right = false;
};

class Checker {
 public:
  Checker(harness::Prober& prober, const DeviceLimits& device, const CheckOptions& options)
      : prober_(prober), device_(device), options_(options) {}

  CheckResult run(const harness::KernelSpec& spec, const Axes& axes) {
    scan(check_cases(spec, axes, device_, options_, result_.notes));
    const auto first = std::ranges::find(cases_, false, &Case::right);
    if (first == cases_.end()) {
      try_huge_inputs();
    } else {
      explain(shrunk(*first));
    }
    std::set<std::string> configs;
    for (const Case& tried : cases_) {
      configs.insert(describe(tried.probe.config));
      if (tried.right) result_.largest_input = std::max(result_.largest_input, tried.probe.extent.elements());
    }
    result_.configs = configs.size();
    result_.cases = cases_.size();
    result_.failed_cases = std::ranges::count(cases_, false, &Case::right);
    if (std::ranges::any_of(cases_, [](const Case& tried) { return tried.seen.input_changed; }))
      result_.notes.emplace_back("It overwrites its input, so each launch was given a fresh copy.");
    return result_;
  }

 private:
  Case attempt(const Probe& probe) {
    Observation seen = observe(prober_, probe);
    const bool right = harness::flaw_of(seen).empty();
    return {probe, std::move(seen), right};
  }

  // Stops at a fault or a hang, each of which costs a new process.
  void scan(const std::vector<Probe>& probes) {
    std::set<std::string> definitions;
    for (const Probe& probe : probes) {
      for (const harness::Pass& pass :
           harness::plan_kernel(probe.spec, probe.config, probe.extent, device_).passes)
        definitions.insert(pass.definitions);
    }
    options_.compile_ahead(definitions);
    std::map<Status, std::string> left_out;
    for (const Probe& probe : probes) {
      Case tried = attempt(probe);
      if (tried.seen.status == Status::refused || tried.seen.status == Status::compile_failed) {
        left_out.emplace(tried.seen.status,
                         fmt::format("{}:\n{}", describe(probe.config), tried.seen.reason));
        continue;
      }
      cases_.push_back(std::move(tried));
      if (is_lost(cases_.back().seen)) break;
    }
    if (cases_.empty()) {
      const auto& [status, reason] = *left_out.rbegin();
      throw InputError(fmt::format("{} {}, as in {}", probes.front().spec.kernel,
                                   status == Status::refused ? "has no legal launch" : "does not compile",
                                   reason));
    }
    for (const auto& [status, reason] : left_out) {
      result_.notes.push_back(fmt::format("Cases that {} were left out, such as {}",
                                          status == Status::refused ? "cannot be launched" : "do not compile",
                                          reason));
    }
  }

  // Bisects between the failure and the largest size below it that was right.
  Case shrunk(Case failing) {
    if (is_lost(failing.seen) || failing.probe.extent.rows > 1) return failing;
    u64 right = 0;
    for (const Case& tried : cases_) {
      const u64 n = tried.probe.extent.elements();
      if (tried.right && tried.probe.flipped == failing.probe.flipped && n < failing.probe.extent.columns &&
          describe(tried.probe.config) == describe(failing.probe.config)) {
        right = n;
      }
    }
    while (right + 1 < failing.probe.extent.columns && !is_lost(failing.seen)) {
      const u64 n = (right + failing.probe.extent.columns) / 2;
      Case tried = attempt(resized(failing.probe, {1, n, n}));
      if (tried.right || tried.seen.status == Status::refused ||
          tried.seen.status == Status::compile_failed) {
        right = n;
      } else {
        failing = std::move(tried);
      }
    }
    return failing;
  }

  // How many cases the constraints let through; 0 if one of those is wrong, or they are too few to go by.
  size_t support_for(const std::vector<std::string>& constraints) const {
    size_t count = 0;
    size_t with_many_blocks = 0;
    for (const Case& tried : cases_) {
      Probe narrowed = tried.probe;
      narrowed.spec.constraints = constraints;
      if (!is_legal(narrowed, device_)) continue;
      if (!tried.right) return 0;
      ++count;
      if (narrowed.extent.elements() > 2 * tile_of(narrowed, device_)) ++with_many_blocks;
    }
    return with_many_blocks >= 2 ? count : 0;
  }

  std::vector<std::string> mildest_constraints() const {
    std::vector<std::string> mildest;
    size_t most = 0;
    const auto consider = [&](const std::vector<std::string>& constraints) {
      if (const size_t support = support_for(constraints); support > most) {
        most = support;
        mildest = constraints;
      }
    };
    for (const std::string& size : size_assumptions) consider({size});
    for (const std::string& block : block_assumptions) consider({block});
    for (const std::string& block : block_assumptions) {
      for (const std::string& size : size_assumptions) consider({block, size});
    }
    return mildest;
  }

  void explain(const Case& smallest) {
    const auto largest = std::find_if(cases_.rbegin(), cases_.rend(),
                                      [](const Case& tried) { return !tried.right && !is_lost(tried.seen); });
    Failure& failure = result_.failure.emplace(Failure{smallest.probe, harness::flaw_of(smallest.seen)});
    failure.diagnosis = diagnose(prober_, smallest.probe, smallest.seen,
                                 largest == cases_.rend() ? smallest.probe : largest->probe, device_);
    if (is_lost(cases_.back().seen)) {
      if (!is_lost(smallest.seen)) {
        result_.notes.push_back(fmt::format("The check stopped at n = {}: {}.",
                                            cases_.back().probe.extent.elements(),
                                            cases_.back().seen.reason));
      }
      return;
    }
    if (failure.diagnosis.cause != Cause::race && failure.diagnosis.cause != Cause::padding_read)
      failure.constraints = mildest_constraints();
    std::map<std::pair<u64, std::string>, bool> blocks;
    for (const Case& tried : cases_) {
      const Dim3 block = tried.probe.config.block;
      blocks.try_emplace({volume(block), describe(block)}, true).first->second &= tried.right;
    }
    for (const auto& [block, right] : blocks)
      (right ? failure.passing_blocks : failure.failing_blocks).push_back(block.second);
  }

  // Just past where a signed, and then an unsigned, 32-bit index wraps. One config stands for all.
  void try_huge_inputs() {
    const auto speed = [](const Case& tried) {
      return static_cast<double>(tried.probe.extent.elements()) / std::max(tried.seen.launch_s, 1e-9);
    };
    // Of those that are nearly the fastest, the one with the fewest partials to copy back and inspect.
    const double enough = speed(*std::ranges::max_element(cases_, {}, speed)) / 2;
    const Case fastest = *std::ranges::max_element(cases_, {}, [&](const Case& tried) {
      return std::pair(speed(tried) >= enough ? tile_of(tried.probe, device_) : 0, speed(tried));
    });
    const u64 step = tile_of(fastest.probe, device_) * 1024;
    for (const u64 edge : {int_range, 2 * int_range}) {
      const u64 n = round_up(edge + 1, step) + step;
      if (n > options_.most_elements) return;
      Probe probe = resized(fastest.probe, {1, n, n});
      if (harness::takes_rows(probe.spec)) probe = resized(probe, {divide_up(n, 1 << 17), 1 << 17, 1 << 17});
      const bool slow = static_cast<double>(n) / speed(fastest) > longest_huge_launch_s;
      const Case tried = slow ? Case{probe, {Status::refused, "it would take too long"}} : attempt(probe);
      const char* power = edge == int_range ? "2^31" : "2^32";
      if (tried.seen.status == Status::refused || tried.seen.status == Status::compile_failed) {
        result_.notes.push_back(fmt::format("Not tried above {} elements: {}.", power, tried.seen.reason));
        return;
      }
      cases_.push_back(tried);
      if (tried.right) continue;
      result_.failure = {probe,
                         harness::flaw_of(tried.seen),
                         {Cause::narrow_index, fmt::format("it fails above {} elements", power),
                          "an index is a 32-bit int, or a 32-bit product such as blockIdx.x * blockDim.x"},
                         {edge == int_range ? "n < 1 << 31" : "n < 1 << 32"}};
      return;
    }
  }

  harness::Prober& prober_;
  const DeviceLimits& device_;
  const CheckOptions& options_;
  std::vector<Case> cases_;
  CheckResult result_;
};

}  // namespace

CheckResult check_kernel(harness::Prober& prober, const harness::KernelSpec& spec, const Axes& axes,
                         const DeviceLimits& device, const CheckOptions& options) {
  return Checker(prober, device, options).run(spec, axes);
}

}  // namespace redtune::tuner
