// Translates a kernel's spec into the C++ that plans one pass of its winning configs at any size.
#pragma once

#include <span>
#include <string>

#include "harness/user/kernel_plan.hpp"

namespace redtune::tuner {

// A config, and the sizes for which it is tried first.
struct LaunchChoice {
  Grid grid;
  harness::Pass tuned;  // The first pass at a size that was tuned.
  u64 most_elements = 0;
};

// The members of the `Rules` that launch_support's templates take. The choices are in order of size. The last
// takes all larger sizes too, and has the parameters that are compiled in. Throws InputError for a bad
// expression.
std::string launch_rules(const harness::KernelSpec& spec, std::span<const LaunchChoice> choices,
                         const DeviceLimits& device);

// What the header calls a compile-time parameter. It has a suffix, since the name itself may be a macro.
std::string parameter_member(const std::string& name);

}  // namespace redtune::tuner
