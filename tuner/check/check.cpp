#include "tuner/check/check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/user/kernel_plan.hpp"
#include "runtime/errors.hpp"
#include "tuner/check/check_cases.hpp"
#include "tuner/check/constraints.hpp"
#include "tuner/check/diagnose.hpp"
#include "tuner/check/sanitized_cases.hpp"
#include "tuner/report/describe.hpp"

namespace redtune::tuner {
namespace {

using harness::Data;
using harness::Observation;
using harness::Probe;
using harness::Status;

constexpr u64 int_range = u64{1} << 31;
constexpr double longest_huge_launch_s = 2;
constexpr u64 most_constraint_guesses = 4;
// A case's own host code runs on one core.
constexpr u64 most_function_elements = 1 << 20;

void note_behaviour(const Case& tried, Behaviour& behaviour) {
  const std::vector<harness::Reading>& readings = tried.seen.readings;
  const auto count = [](Score& score, bool held) {
    ++score.tried;
    score.held += held ? 1 : 0;
  };
  behaviour.output_type = tried.seen.output_type;
  for (size_t i = 0; i < readings.size(); ++i) {
    const Data data = tried.probe.launches[i];
    if (data.kind == Data::Kind::nan) count(behaviour.nan, readings[i].matches);
    if (data.kind == Data::Kind::infinite || data.kind == Data::Kind::only_infinite)
      count(behaviour.infinity, readings[i].matches);
    if (i > 0 && data == tried.probe.launches[i - 1])
      count(behaviour.repeats, readings[i].digest == readings[i - 1].digest);
    if (readings[i].error > behaviour.error) {
      behaviour.error = readings[i].error;
      behaviour.error_length = tried.probe.extent.length(tried.probe.spec.layout);
    }
  }
}

// A wrong value or a race is no matter of the size or the block, though it may show only with some.
bool may_be_precondition(Cause cause) {
  return cause != Cause::race && cause != Cause::padding_read && cause != Cause::wrong_start &&
         cause != Cause::lost_precision && cause != Cause::narrow_range && cause != Cause::unmet_requirement;
}

class Checker {
 public:
  Checker(harness::Prober& prober, const DeviceLimits& device, CheckOptions options)
      : prober_(prober), device_(device), options_(std::move(options)) {}

  CheckResult run(const harness::KernelSpec& spec, const Axes& axes) {
    if (spec.as_case) adapt_to_case(spec);
    scan(check_cases(spec, axes, device_, options_, result_.notes));
    const auto first = std::ranges::find(cases_, false, &Case::right);
    if (first == cases_.end()) {
      sanitize_right_cases(cases_, options_, result_);
      if (!result_.failure) try_huge_inputs();
    } else {
      explain(shrunk(*first));
      look_for_race(options_, result_);
    }
    std::set<std::string> configs;
    for (const Case& tried : cases_) {
      configs.insert(describe(tried.probe.config));
      if (!tried.right) continue;
      result_.largest_input = std::max(result_.largest_input, tried.probe.extent.elements());
      note_behaviour(tried, result_.behaviour);
    }
    result_.configs = configs.size();
    result_.cases = cases_.size();
    result_.failed_cases = std::ranges::count(cases_, false, &Case::right);
    if (std::ranges::any_of(cases_, [](const Case& tried) { return tried.seen.input_changed; }))
      result_.notes.emplace_back("It overwrites its input, so each launch was given a fresh copy.");
    return result_;
  }

 private:
  void adapt_to_case(const harness::KernelSpec& spec) {
    if (!spec.is_reduction())
      options_.most_elements = std::min(options_.most_elements, most_function_elements);
    if (!spec.as_case->has_conditions) return;
    // Asking needs the builds.
    if (options_.configs.empty()) {
      std::vector<Probe> configs;
      for (const harness::Definitions& axes : harness::combinations_of(spec))
        configs.push_back({spec, {.parameters = harness::definitions_text(axes)}});
      compile_ahead(configs);
    }
    // A body that crashes is a failure for the scan to report, and would cost a process at each question.
    options_.allows = [this, lost = false](const Probe& probe) mutable {
      if (lost) return true;
      const Observation seen = observe(prober_, probe);
      lost = is_lost(seen);
      return seen.status != Status::refused;
    };
  }

  Case attempt(const Probe& probe) {
    Observation seen = observe(prober_, probe);
    const bool right = harness::flaw_of(seen).empty();
    return {probe, std::move(seen), right};
  }

  void compile_ahead(const std::vector<Probe>& probes) const {
    std::set<std::string> definitions;
    for (const Probe& probe : probes) {
      for (const harness::Pass& pass :
           harness::plan_kernel(probe.spec, probe.config, probe.extent, device_).passes)
        definitions.insert(pass.definitions);
    }
    options_.compile_ahead(definitions);
  }

  // Stops at a fault or a hang, each of which costs a new process.
  void scan(const std::vector<Probe>& probes) {
    compile_ahead(probes);
    std::map<Status, std::string> left_out;
    for (const Probe& probe : probes) {
      Case tried = attempt(probe);
      if (!tried.ran()) {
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

  // A kernel may fail only on some remainders, so this bisects among the sizes with the same one, and then
  // tries each of those just below.
  Case shrunk(Case failing) {
    constexpr u64 period = 64;
    const Probe& probe = failing.probe;
    if (probe.extent.rows > 1 || probe.spec.layout != Layout::whole || !probe.input_file.empty())
      return failing;
    const auto fails_on = [&](u64 n) {
      Probe smaller = probe;
      smaller.extent = {1, n, n};
      Case tried = attempt(smaller);
      if (tried.right || !tried.ran()) return false;
      failing = std::move(tried);
      return true;
    };
    for (u64 steps = (probe.extent.columns - 1) / period; steps > 0 && !is_lost(failing.seen);) {
      const u64 half = divide_up(steps, 2);
      steps = fails_on(probe.extent.columns - half * period) ? steps - half : half - 1;
    }
    const u64 end = probe.extent.columns;
    for (u64 n = end > period ? end - period + 1 : 1; n < end && !is_lost(failing.seen); ++n) {
      if (fails_on(n)) break;
    }
    return failing;
  }

  // The mildest constraints that still hold on cases that were made for them. A case on which they fail
  // counts against the next guess.
  std::vector<std::string> confirmed_constraints() {
    for (u64 seed = 1; seed <= most_constraint_guesses; ++seed) {
      std::vector<std::string> guess = mildest_constraints(cases_, device_);
      if (guess.empty() || holds_on_fresh_cases(guess, seed)) return guess;
      if (is_lost(cases_.back().seen)) break;
    }
    return {};
  }

  bool holds_on_fresh_cases(const std::vector<std::string>& constraints, u64 seed) {
    std::map<std::string, Probe> configs;
    for (const Case& tried : cases_) configs.try_emplace(describe(tried.probe.config), tried.probe);
    std::vector<Probe> probes;
    for (auto& [name, probe] : configs) {
      probe.spec.constraints.append_range(constraints);
      for (Probe& fresh : fresh_cases(probe, device_, options_, 1000 * seed + probes.size())) {
        const auto same = [&](const Case& tried) {
          return tried.probe.extent == fresh.extent && tried.probe.launches == fresh.launches &&
                 describe(tried.probe.config) == describe(fresh.config);
        };
        if (std::ranges::none_of(cases_, same)) probes.push_back(std::move(fresh));
      }
    }
    compile_ahead(probes);
    for (Probe& probe : probes) {
      probe.spec.constraints = cases_.front().probe.spec.constraints;
      Case tried = attempt(probe);
      if (!tried.ran()) continue;
      if (!cases_.emplace_back(std::move(tried)).right) return false;
    }
    return true;
  }

  void explain(const Case& smallest) {
    const auto largest = std::find_if(cases_.rbegin(), cases_.rend(),
                                      [](const Case& tried) { return !tried.right && !is_lost(tried.seen); });
    Failure& failure = result_.failure.emplace(Failure{smallest.probe, harness::flaw_of(smallest.seen)});
    failure.diagnosis = diagnose(prober_, smallest.probe, smallest.seen,
                                 largest == cases_.rend() ? smallest.probe : largest->probe, device_);
    if (!failure.diagnosis.flaw.empty()) failure.flaw = failure.diagnosis.flaw;
    if (is_lost(cases_.back().seen)) {
      if (!is_lost(smallest.seen)) {
        result_.notes.push_back(fmt::format("The check stopped at n = {}: {}.",
                                            cases_.back().probe.extent.elements(),
                                            cases_.back().seen.reason));
      }
      return;
    }
    if (may_be_precondition(failure.diagnosis.cause)) failure.constraints = confirmed_constraints();
    if (smallest.probe.spec.as_case) return;  // Its configs have no block.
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
    const u64 step =
        fastest.probe.spec.layout == Layout::whole ? tile_of(fastest.probe, device_) * 1024 : 1 << 27;
    for (const u64 edge : {int_range, 2 * int_range}) {
      const u64 n = round_up(edge + 1, step) + step;
      if (n > options_.most_elements) return;
      // The reference takes no time for spikes, however long the input.
      Probe probe{fastest.probe.spec,
                  fastest.probe.config,
                  {1, n, n},
                  {{Data::Kind::spike}, {Data::Kind::spike}, {Data::Kind::spike, 0}}};
      if (harness::takes_rows(probe.spec)) probe.extent = {divide_up(n, 1 << 17), 1 << 17, 1 << 17};
      const bool slow = static_cast<double>(n) / speed(fastest) > longest_huge_launch_s;
      const Case tried = slow ? Case{probe, {Status::refused, "it would take too long"}} : attempt(probe);
      const char* power = edge == int_range ? "2^31" : "2^32";
      if (!tried.ran()) {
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
  CheckOptions options_;
  std::vector<Case> cases_;
  CheckResult result_;
};

}  // namespace

CheckResult check_kernel(harness::Prober& prober, const harness::KernelSpec& spec, const Axes& axes,
                         const DeviceLimits& device, const CheckOptions& options) {
  return Checker(prober, device, options).run(spec, axes);
}

}  // namespace redtune::tuner
