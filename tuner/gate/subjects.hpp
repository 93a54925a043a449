// What to time in order to measure a report's workload again.
#pragma once

#include <string>
#include <vector>

#include "tuner/report/report.hpp"

namespace redtune::tuner::gate {

struct NamedSubject {
  std::string name;  // As subjects_of names it.
  harness::Subject subject;
};

// What a winner is compared with: the floor, the library's default if the report has it, and the peers.
std::vector<NamedSubject> comparisons_of(const WorkloadResult& result, const DeviceLimits& limits);

// The variants that must be compiled for these.
std::vector<std::string> variants_of(const std::vector<harness::Subject>& subjects);

// Whether the kernel ran and misbehaved, as against not running at all.
constexpr bool is_wrong(harness::Status status) {
  return status == harness::Status::wrong || status == harness::Status::faulted ||
         status == harness::Status::hung;
}

}  // namespace redtune::tuner::gate
