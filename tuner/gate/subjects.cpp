#include "tuner/gate/subjects.hpp"

#include <set>

#include "harness/catalog.hpp"
#include "runtime/calls.hpp"

namespace redtune::tuner::gate {

using harness::Subject;

std::vector<NamedSubject> comparisons_of(const WorkloadResult& result, const DeviceLimits& limits) {
  std::vector<NamedSubject> comparisons = {{"floor", {.kind = Subject::Kind::floor}}};
  if (result.library_default) {
    comparisons.push_back({"default",
                           {.candidate = harness::candidate_of(
                                default_config(reduction_of(result.workload, result.problem), limits)),
                            .is_default = true}});
  }
  for (const auto& [peer, timing] : result.peers)
    comparisons.push_back({peer, {Subject::Kind::peer, {peer}}});
  return comparisons;
}

std::vector<std::string> variants_of(const std::vector<Subject>& subjects) {
  std::set<std::string> variants;
  for (const Subject& subject : subjects) {
    if (subject.kind == Subject::Kind::candidate && harness::config_of(subject.candidate)) {
      variants.insert(subject.candidate.variant);
    }
  }
  return {variants.begin(), variants.end()};
}

}  // namespace redtune::tuner::gate
