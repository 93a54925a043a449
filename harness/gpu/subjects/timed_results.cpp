#include "harness/gpu/subjects/timed_results.hpp"

#include <algorithm>
#include <utility>

namespace redtune::harness {

void TimedResults::check(Type output, std::span<const long double> results) {
  if (std::exchange(upload_, testbed_.uploads()) != testbed_.uploads()) checks_.clear();
  if (!checks_.contains(output)) {
    const InputData input{testbed_.problem(), testbed_.timing_pattern(), testbed_.file_elements()};
    checks_.emplace(output, Check{{testbed_.workload().kernel.value(), output, input, answers_}});
  }
  auto& [expectation, accepted] = checks_.at(output);
  if (std::ranges::equal(results, accepted)) return;
  if (const Reading reading = expectation.read(results); !reading.flaw.empty())
    throw WrongResult(reading.flaw);
  accepted.assign_range(results);
}

}  // namespace redtune::harness
