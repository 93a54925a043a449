#include "tuner/check/diagnose.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "harness/operator_table.hpp"
#include "harness/user/kernel_plan.hpp"
#include "tuner/check/value_trouble.hpp"

namespace redtune::tuner {
namespace {

using harness::Data;
using harness::Observation;
using harness::Poison;
using harness::Probe;
using harness::Reading;
using harness::Status;

constexpr Poison harmless = {false, false, false};
constexpr size_t race_launches = 12;

bool same_value(const Reading& a, const Reading& b) { return a.digest == b.digest; }
bool is_right(const Reading& reading) { return reading.flaw.empty(); }

// A spike on each element of a short output, and on those at the two ends of a long one.
std::vector<Data> census_launches(u64 length) {
  constexpr u64 most = 1024;
  std::vector<Data> launches(std::min(length, most));
  for (u64 i = 0; i < launches.size(); ++i)
    launches[i] = {Data::Kind::spike, length <= most || i < most / 2 ? i : length - most + i};
  return launches;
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

void to_usual(Probe& probe) {
  probe.launches = harness::usual_launches(probe.spec);
  probe.input_file.clear();
}

class Diagnoser {
 public:
  Diagnoser(harness::Prober& prober, const Probe& probe, const Observation& seen, const DeviceLimits& device)
      : prober_(prober), probe_(probe), seen_(seen), device_(device) {}

  Diagnosis conclude(const Probe& larger) {
    if (seen_.status == Status::wrong) {
      return {Cause::guard_zone, "it writes outside its buffers",
              probe_.spec.as_case
                  ? "an index that is off by one, or a buffer that the case declares too small"
                  : "an index that is off by one, or a \"finish\" in the spec that gives the output fewer "
                    "elements than the kernel writes"};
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
    if (const auto found = unrepeatable()) return *found;
    if (const auto found = shared_too_small()) return *found;
    if (seen_.status == Status::faulted)
      return {Cause::fault, "it faults",
              "an index far outside an array, in global or shared memory, or a misaligned vector load"};
    if (const auto found = output_trouble()) return *found;
    if (const auto found = race(probe_)) return *found;
    if (const auto found = plain_update()) return *found;
    if (const auto found = surroundings()) return *found;
    if (const auto found = race(larger)) return *found;
    if (const auto found = miscount()) return *found;
    return wrong_values();
  }

 private:
  Observation with(const auto& change) {
    Probe probe = probe_;
    change(probe);
    return observe(prober_, probe);
  }
  bool is_right_with(const auto& change) { return harness::flaw_of(with(change)).empty(); }

  [[nodiscard]] std::optional<Diagnosis> unrepeatable() const {
    const auto wrong = std::ranges::find_if_not(seen_.readings, is_right);
    if (wrong == seen_.readings.end() || !wrong->matches) return std::nullopt;
    return Diagnosis{Cause::unmet_requirement,
                     "its bits change from run to run, though it must be repeatable",
                     "float atomics add in whatever order the blocks arrive"};
  }

  std::optional<Diagnosis> shared_too_small() {
    if (probe_.spec.as_case) return std::nullopt;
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
      return again.readings.size() == 3 && is_right(again.readings[0]) && !is_right(again.readings[1]) &&
             !is_right(again.readings[2]);
    };
    if (is_right(seen_.readings.front()) && goes_stale() && goes_stale() && goes_stale()) {
      return Diagnosis{Cause::stale_state, "it is right once, and wrong on the second launch",
                       "a counter or a total in global memory is not reset for the next launch"};
    }
    if (is_right_with([](Probe& probe) { probe.poison.output = false; })) {
      return Diagnosis{
          Cause::output_not_zeroed, "the result depends on what the output held before",
          fmt::format("it adds into its output without setting it; if the caller zeroes it first, {}",
                      probe_.spec.as_case ? "do that in c.launch" : "call the argument \"zeroed_output\"")};
    }
    if (std::ranges::all_of(seen_.readings, [](const Reading& one) { return one.written || is_right(one); }))
      return std::nullopt;
    return Diagnosis{Cause::never_written, "the output was never written",
                     probe_.spec.finish == harness::KernelFinish::host
                         ? "a block returns without storing its partial, or stores it elsewhere"
                         : "no thread reaches the store, or it goes to another address"};
  }

  std::optional<Diagnosis> race(Probe probe) {
    probe.poison = harmless;
    probe.launches.assign(race_launches, harness::usual_launches(probe.spec).front());
    const std::vector<Reading> readings = observe(prober_, probe).readings;
    // What an earlier launch leaves behind may change the second, so the first does not count.
    if (readings.size() < race_launches) return std::nullopt;
    const auto other = std::find_if(readings.begin() + 1, readings.end(), [&](const Reading& reading) {
      return !same_value(reading, readings[1]);
    });
    // Float atomics change the last bits of a result that is not exact, and are no race.
    if (other == readings.end() || std::ranges::all_of(readings, is_right)) return std::nullopt;
    return Diagnosis{
        Cause::race,
        fmt::format("the result changes from run to run: {:.9g}, then {:.9g}, on the same {} elements",
                    readings[1].value, other->value, probe.extent.elements()),
        "a race: threads update one value with a plain +=, or a __syncthreads() is missing"};
  }

  // Threads in lockstep overwrite each other in the same way every time, so this race may never vary.
  std::optional<Diagnosis> plain_update() {
    const harness::KernelSpec& spec = probe_.spec;
    const bool adds_into_output =
        std::ranges::contains(spec.arguments, harness::Role::zeroed_output, harness::role_of);
    if (seen_.may_use_atomics || !adds_into_output || spec.finish != harness::KernelFinish::result ||
        spec.layout != Layout::whole || is_right_with(to_usual) || !is_right_with([](Probe& probe) {
          probe.extent = {};
          to_usual(probe);
        })) {
      return std::nullopt;
    }
    return Diagnosis{Cause::race, "threads overwrite each other's sums in the output",
                     "a race: several threads update it with a plain +=; use atomicAdd"};
  }

  // A power of two rules out a tree with slots missing, and one warp needs no barrier.
  bool needs_barrier() {
    const u64 threads = volume(probe_.config.block);
    return threads > warp_threads && std::has_single_bit(threads) &&
           is_right_with([](Probe& probe) { probe.config.block = {warp_threads}; });
  }

  std::optional<Diagnosis> surroundings() {
    const std::vector<Reading> calm = with([](Probe& probe) { probe.poison = harmless; }).readings;
    const auto depends_on = [&](bool Poison::* place) {
      const Observation poisoned = with([&](Probe& probe) {
        probe.poison = harmless;
        probe.poison.*place = true;
      });
      // A result that is not exact may differ by its rounding alone.
      return !std::ranges::equal(poisoned.readings, calm, [](const Reading& a, const Reading& b) {
        return same_value(a, b) || (!a.exact && !b.exact && is_right(a) == is_right(b));
      });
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
    if (!depends_on(&Poison::shared)) return std::nullopt;
    if (needs_barrier()) {
      return Diagnosis{
          Cause::race, "the result depends on what shared memory held before, unless the block is one warp",
          "a race: a __syncthreads() is missing, so one warp reads a slot before another has set it"};
    }
    return Diagnosis{Cause::unset_shared, "the result depends on what shared memory held before",
                     "a slot is read, or added to, before any thread has set it"};
  }

  Diagnosis wrong_values() {
    const Probe values{probe_.spec, probe_.config, probe_.extent, harness::value_launches(probe_.spec, 0)};
    const Observation seen = observe(prober_, values);
    // The simplest kind that fails says the most; else the one that was seen to.
    for (const auto& [launches, readings] :
         {std::tie(values.launches, seen.readings), std::tie(probe_.launches, seen_.readings)}) {
      const auto wrong = std::ranges::find_if_not(readings, is_right);
      if (wrong == readings.end()) continue;
      const Data::Kind kind = launches[wrong - readings.begin()].kind;
      if (kind == Data::Kind::mixed || kind == Data::Kind::spike ||
          (kind == Data::Kind::other_sign && !is_right_on_spikes_))
        break;
      if (!probe_.spec.is_reduction() && !is_right_with(to_usual)) break;
      Diagnosis found = value_trouble(kind, probe_.spec, seen_.output_type);
      found.flaw = wrong->flaw;
      return found;
    }
    if (!probe_.spec.is_reduction()) {
      return {Cause::wrong_value, "its results are not those that the case expects",
              "elements that are missed or read twice, a wrong index, or another formula than the case's"};
    }
    return {Cause::wrong_value, "the value is wrong, though no element is missed or counted twice",
            "another operator than the spec's, a start that is not its identity, or threads that overwrite "
            "each other's sums"};
  }

  std::optional<Diagnosis> miscount() {
    if (!probe_.spec.is_reduction()) return std::nullopt;
    const Observation census = with([&](Probe& probe) {
      probe.poison = harmless;
      probe.input_file.clear();
      // The places of its own spikes may be the only ones that fail.
      for (Data& data : probe.launches) data.kind = Data::Kind::spike;
      probe.launches.append_range(census_launches(probe.extent.length(probe.spec.layout)));
    });
    is_right_on_spikes_ = std::ranges::all_of(census.readings, is_right);
    const harness::OperatorRow& row = harness::operator_row(probe_.spec.op);
    const bool selects = harness::selects(row.tally);
    std::map<double, std::set<u64>> by_times;
    for (const Reading& reading : census.readings) {
      const double times = selects ? 0 : reading.value / reading.expected;
      // A result that is no element at all comes from the start value.
      const bool is_element =
          row.shape == harness::ResultShape::indexed || std::abs(reading.value) == harness::plain_background;
      if (!is_right(reading) && (selects ? is_element : times >= 0 && times == std::floor(times)))
        by_times[times].insert(reading.spike);
    }
    if (by_times.empty()) return std::nullopt;
    std::vector<std::string> parts;
    for (const auto& [times, elements] : by_times) {
      if (parts.size() == 3) break;
      const std::string how = times == 0   ? "missed"
                              : times == 2 ? "counted twice"
                                           : fmt::format("counted {} times", times);
      parts.push_back(fmt::format("{} {} {}", ranges_text({elements.begin(), elements.end()}),
                                  elements.size() == 1 ? "was" : "were", how));
    }
    return Diagnosis{Cause::miscounted, fmt::format("{}", fmt::join(parts, "; ")),
                     by_times.rbegin()->first > 1
                         ? "a tree step adds a slot to itself and not to its partner, or "
                           "threads share an index that should differ"
                         : "no thread's index reaches them, a tree step leaves out a slot, "
                           "or threads overwrite each other's sums"};
  }

  harness::Prober& prober_;
  const Probe& probe_;
  const Observation& seen_;
  const DeviceLimits& device_;
  bool is_right_on_spikes_ = true;
};

}  // namespace

Observation observe(harness::Prober& prober, const Probe& probe) {
  try {
    return prober.probe(probe);
  } catch (const harness::DeviceLost& lost) {
    return {lost.status, lost.what()};
  }
}

Diagnosis diagnose(harness::Prober& prober, const Probe& probe, const Observation& seen, const Probe& larger,
                   const DeviceLimits& device) {
  return Diagnoser(prober, probe, seen, device).conclude(larger);
}

}  // namespace redtune::tuner
