// Guesses which precondition a kernel has, from the cases on which it was right and wrong.
#pragma once

#include "harness/user/probe.hpp"

namespace redtune::tuner {

struct Case {
  harness::Probe probe;
  harness::Observation seen;
  bool right = false;

  [[nodiscard]] bool ran() const {
    return seen.status != harness::Status::refused && seen.status != harness::Status::compile_failed;
  }
};

// Of the usual preconditions that rule out every wrong case, those that leave the most right ones. Empty if
// there are none.
std::vector<std::string> mildest_constraints(const std::vector<Case>& cases, const DeviceLimits& device);

}  // namespace redtune::tuner
