#include "tuner/check/sanitized_cases.hpp"

#include <algorithm>
#include <ranges>
#include <span>

#include "tuner/report/describe.hpp"

namespace redtune::tuner {
namespace {

using harness::Probe;

// A kernel runs hundreds of times slower under compute-sanitizer.
constexpr u64 most_sanitized_elements = 1 << 16;
constexpr size_t most_sanitized_configs = 6;

// One launch each of a few configs, from the largest block to the smallest, on their largest small input.
std::vector<Probe> probes_to_sanitize(const std::vector<Case>& cases) {
  std::map<std::pair<u64, std::string>, Probe, std::greater<>> by_config;
  for (const Case& tried : cases) {
    const Probe& probe = tried.probe;
    if (probe.extent.elements() > most_sanitized_elements) continue;
    Probe& kept =
        by_config.try_emplace({volume(probe.config.block), describe(probe.config)}, probe).first->second;
    if (probe.extent.elements() > kept.extent.elements()) kept = probe;
    kept.launches.resize(1);
  }
  const size_t step = std::max<size_t>(divide_up(by_config.size(), most_sanitized_configs), 1);
  return {std::from_range, by_config | std::views::values | std::views::stride(step)};
}

}  // namespace

void sanitize_right_cases(const std::vector<Case>& cases, const CheckOptions& options, CheckResult& result) {
  if (!options.sanitize) return;
  const std::vector<Probe> probes = probes_to_sanitize(cases);
  const Sanitized all =
      probes.empty() ? std::unexpected("the constraints allow no small input") : options.sanitize(probes);
  if (!all || !*all) {
    result.notes.push_back(all ? "compute-sanitizer found no race, stray access or divergent barrier."
                               : "Not run under compute-sanitizer: " + all.error());
    return;
  }
  // The tool does not say in which launch. If no other shows it, it was the last.
  result.failure = {probes.back(), (*all)->flaw, **all};
  for (const Probe& probe : std::span(probes).first(probes.size() - 1)) {
    if (const std::optional<Diagnosis> found = options.sanitize({probe}).value_or(std::nullopt)) {
      result.failure = {probe, found->flaw, *found};
      return;
    }
  }
}

void look_for_race(const CheckOptions& options, CheckResult& result) {
  Failure& failure = result.failure.value();
  const Cause cause = failure.diagnosis.cause;
  const bool may_be_race =
      cause == Cause::unset_shared || cause == Cause::miscounted || cause == Cause::wrong_value;
  if (!options.sanitize || !may_be_race || !failure.constraints.empty() ||
      failure.probe.extent.elements() > most_sanitized_elements)
    return;
  Probe once = failure.probe;
  once.launches.resize(1);
  const std::optional<Diagnosis> found = options.sanitize({once}).value_or(std::nullopt);
  if (!found || found->cause != Cause::race) return;
  result.notes.push_back(found->flaw);
  // The first diagnosis may be right too: a wrong index often makes threads meet.
  failure.diagnosis = {Cause::race, found->seen + ", and " + failure.diagnosis.seen,
                       found->likely + "; or " + failure.diagnosis.likely};
}

}  // namespace redtune::tuner
