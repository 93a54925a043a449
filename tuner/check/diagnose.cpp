#include "tuner/check/diagnose.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "harness/user/kernel_plan.hpp"

namespace redtune::tuner {
namespace {

using harness::Observation;
using harness::Poison;
using harness::Probe;
using harness::Reading;
using harness::Status;

constexpr Poison harmless = {false, false, false};
constexpr size_t race_launches = 12;

bool same_value(const Reading& a, const Reading& b) {
  return a.value == b.value || (std::isnan(a.value) && std::isnan(b.value));
}

// "0-3, 7, 9-12 and 5 more"
std::string ranges_text(const std::vector<u64>& numbers) {
  std::vector<std::string> parts;
  size_t next = 0;
  while (next < numbers.size() && parts.size() < 6) {
    const u64 first = numbers[next++];
    while (next < numbers.size() && numbers[next] == numbers[next - 1] + 1) ++next;
    parts.push_back(first == numbers[next - 1] ? std::to_string(first)
                                               : fmt::format("{}-{}", first, numbers[next - 1]));
  }
  return fmt::format("element{} {}{}", numbers.size() == 1 ? "" : "s", fmt::join(parts, ", "),
                     next < numbers.size() ? fmt::format(" and {} more", numbers.size() - next) : "");
}

class Detective {
 public:
  Detective(harness::Prober& prober, const Probe& probe, const Observation& seen, const DeviceLimits& device)
      : prober_(prober), probe_(probe), seen_(seen), device_(device) {}

  Diagnosis conclude(const Probe& larger) {
    if (seen_.status == Status::wrong) {
      return {Cause::guard_zone, "it writes outside its buffers",
              "an index that is off by one, or a \"finish\" in the spec that gives the output fewer elements "
              "than the kernel writes"};
    }
    if (seen_.status == Status::launch_failed)
      return {Cause::launch_failed, "it cannot be launched",
              "more registers or shared memory than this block may have"};
    if (seen_.status == Status::hung) {
      return {
          Cause::hang, "it does not finish",
          "a loop whose bound is never met, or a wait for a block that is not running; if it is only slow, "
          "give --launch-timeout"};
    }
    if (seen_.output_by_value) {
      return {Cause::never_written, "the output was never written",
              "the kernel takes its output by value, and so changes only a copy; pass a pointer"};
    }
    if (const auto found = shared_too_small()) return *found;
    if (seen_.status == Status::faulted)
      return {Cause::fault, "it faults",
              "an index far outside an array, in global or shared memory, or a misaligned vector load"};
    if (const auto found = output_trouble()) return *found;
    if (const auto found = race(probe_)) return *found;
    if (const auto found = surroundings()) return *found;
    if (const auto found = race(larger)) return *found;
    return miscount();
  }

 private:
  Observation with(const auto& change) {
    Probe probe = probe_;
    change(probe);
    return observe(prober_, probe);
  }
  bool is_right_with(const auto& change) { return harness::flaw_of(with(change)).empty(); }

  std::optional<Diagnosis> shared_too_small() {
    const u32 asked = harness::plan_kernel(probe_.spec, probe_.config, probe_.extent, device_)
                          .passes.at(0)
                          .launch.shared_bytes;
    const auto suffices = [&](u32 bytes) {
      return is_right_with([&](Probe& probe) { probe.config.shared_bytes = bytes; });
    };
    // It must be the cause each time: a race may pass by luck.
    const u32 plenty = std::min(std::max(4 * asked, 32U << 10), device_.max_block_shared_bytes);
    if (!suffices(plenty) || !suffices(plenty)) return std::nullopt;
    if (!is_lost(seen_) && is_right_with([](Probe&) {})) return std::nullopt;
    return Diagnosis{
        Cause::needs_more_shared,
        fmt::format("it needs more Ns than it asks for: it fails with {} bytes, and is right with {}", asked,
                    plenty),
        "shared_bytes counts elements where it should count bytes, or leaves out an array"};
  }

  std::optional<Diagnosis> output_trouble() {
    // On every fresh start, the first launch is right and its repeats are not.
    const auto goes_stale = [&] {
      const Observation again = with([](Probe& probe) { probe.launches.assign(3, probe.launches.front()); });
      return again.readings.size() == 3 && again.readings[0].is_right() && !again.readings[1].is_right() &&
             !again.readings[2].is_right();
    };
    if (seen_.readings.front().is_right() && goes_stale() && goes_stale() && goes_stale()) {
      return Diagnosis{Cause::stale_state, "it is right once, and wrong on the second launch",
                       "a counter or a total in global memory is not reset for the next launch"};
    }
    if (is_right_with([](Probe& probe) { probe.poison.output = false; })) {
      return Diagnosis{Cause::output_not_zeroed, "the result depends on what the output held before",
                       "it adds into its output without setting it; if the caller zeroes it first, call the "
                       "argument \"zeroed_output\""};
    }
    if (std::ranges::all_of(seen_.readings, &Reading::written)) return std::nullopt;
    return Diagnosis{Cause::never_written, "the output was never written",
                     probe_.spec.finish == harness::KernelFinish::host
                         ? "a block returns without storing its partial, or stores it elsewhere"
                         : "no thread reaches the store, or it goes to another address"};
  }

  std::optional<Diagnosis> race(Probe probe) {
    probe.poison = harmless;
    probe.launches.assign(race_launches, probe.launches.front());
    const std::vector<Reading> readings = observe(prober_, probe).readings;
    // What an earlier launch leaves behind may change the second, so the first does not count.
    if (readings.size() < race_launches) return std::nullopt;
    const auto other = std::find_if(readings.begin() + 1, readings.end(), [&](const Reading& reading) {
      return !same_value(reading, readings[1]);
    });
    if (other == readings.end()) return std::nullopt;
    return Diagnosis{
        Cause::race,
        fmt::format("the result changes from run to run: {:.9g}, then {:.9g}, on the same {} elements",
                    readings[1].value, other->value, probe.extent.elements()),
        "a race: threads update one value with a plain +=, or a __syncthreads() is missing"};
  }

  std::optional<Diagnosis> surroundings() {
    const std::vector<Reading> calm = with([](Probe& probe) { probe.poison = harmless; }).readings;
    const auto depends_on = [&](bool Poison::* place) {
      const Observation poisoned = with([&](Probe& probe) {
        probe.poison = harmless;
        probe.poison.*place = true;
      });
      return !std::ranges::equal(poisoned.readings, calm, same_value);
    };
    if (depends_on(&Poison::padding)) {
      if (probe_.extent.pitch > probe_.extent.columns && probe_.extent.rows > 1) {
        return Diagnosis{
            Cause::padding_read, "padding was read",
            "it steps from row to row by the width and not by the pitch, or reads past a row's end"};
      }
      return Diagnosis{Cause::read_past_end, "it reads outside its input",
                       "a load has no check that its index is below n"};
    }
    if (depends_on(&Poison::shared)) {
      return Diagnosis{Cause::unset_shared, "the result depends on what shared memory held before",
                       "a slot is read, or added to, before any thread has set it"};
    }
    if (!probe_.flipped || !is_right_with([](Probe& probe) { probe.flipped = false; })) return std::nullopt;
    return Diagnosis{Cause::wrong_start,
                     fmt::format("it is wrong only when the elements are {}",
                                 probe_.spec.op == "min" ? "positive" : "negative"),
                     "it starts from 0, or pads with 0, where it needs the operator's identity; or it treats "
                     "the elements as unsigned"};
  }

  Diagnosis miscount() {
    const std::vector<harness::Spike> places = census_places(probe_.extent.elements(), 1024);
    const Observation census = with([&](Probe& probe) {
      probe.poison = harmless;
      probe.launches = places;
    });
    const bool adds = probe_.spec.op == "sum" || probe_.spec.op == "count";
    std::map<double, std::vector<u64>> by_times;
    for (size_t i = 0; i < census.readings.size(); ++i) {
      const Reading& reading = census.readings[i];
      const double times = adds ? reading.value / reading.expected : 0;
      if (!reading.is_right() && times >= 0 && times == std::floor(times))
        by_times[times].push_back(*places[i]);
    }
    if (by_times.empty()) {
      return {Cause::wrong_value, "the value is wrong, though no element is missed or counted twice",
              "another operator than the spec's, a type too narrow for the values, or threads that overwrite "
              "each other's sums"};
    }
    std::vector<std::string> parts;
    for (const auto& [times, elements] : by_times) {
      if (parts.size() == 3) break;
      const std::string how = times == 0   ? "missed"
                              : times == 2 ? "counted twice"
                                           : fmt::format("counted {} times", times);
      parts.push_back(
          fmt::format("{} {} {}", ranges_text(elements), elements.size() == 1 ? "was" : "were", how));
    }
    return {Cause::miscounted, fmt::format("{}", fmt::join(parts, "; ")),
            by_times.rbegin()->first > 1 ? "a tree step adds a slot to itself and not to its partner, or "
                                           "threads share an index that should differ"
                                         : "no thread's index reaches them, a tree step leaves out a slot, "
                                           "or threads overwrite each other's sums"};
  }

  harness::Prober& prober_;
  const Probe& probe_;
  const Observation& seen_;
  const DeviceLimits& device_;
};

}  // namespace

Observation observe(harness::Prober& prober, const Probe& probe) {
  try {
    return prober.probe(probe);
  } catch (const harness::DeviceLost& lost) {
    return {lost.status, lost.what()};
  }
}

std::vector<harness::Spike> census_places(u64 elements, u64 most) {
  std::vector<harness::Spike> places;
  places.reserve(std::min(elements, most));
  for (u64 i = 0; i < std::min(elements, most); ++i)
    places.emplace_back(elements <= most || i < most / 2 ? i : elements - most + i);
  return places;
}

Diagnosis diagnose(harness::Prober& prober, const Probe& probe, const Observation& seen, const Probe& larger,
                   const DeviceLimits& device) {
  return Detective(prober, probe, seen, device).conclude(larger);
}

}  // namespace redtune::tuner
