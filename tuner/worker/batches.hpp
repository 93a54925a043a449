// Measuring part of a batch.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "harness/measurer.hpp"

namespace redtune::tuner::worker {

// One entry for each subject of a batch, empty if the subject has to be measured.
using KnownOutcomes = std::vector<std::optional<harness::Outcome>>;

inline harness::Batch with_subjects(harness::Batch batch, std::span<const harness::Subject> subjects) {
  batch.subjects.assign(subjects.begin(), subjects.end());
  return batch;
}

// Completes `known` with one call of `measure` on the other subjects, if there are any.
std::vector<harness::Outcome> measure_the_rest(const harness::Batch& batch, KnownOutcomes known,
                                               const auto& measure) {
  if (std::ranges::count(known, true, &KnownOutcomes::value_type::has_value) == 0) return measure(batch);
  harness::Batch rest = with_subjects(batch, {});
  for (size_t i = 0; i < known.size(); ++i) {
    if (!known[i]) rest.subjects.push_back(batch.subjects[i]);
  }
  std::vector<harness::Outcome> measured;
  if (!rest.subjects.empty()) measured = measure(rest);
  std::vector<harness::Outcome> outcomes;
  outcomes.reserve(known.size());
  size_t next = 0;
  for (auto& outcome : known) outcomes.push_back(std::move(outcome ? *outcome : measured.at(next++)));
  return outcomes;
}

}  // namespace redtune::tuner::worker
