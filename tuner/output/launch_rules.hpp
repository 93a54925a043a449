// Translates a kernel's spec into the C++ that plans one pass of its winning config at any size.
#pragma once

#include <string>

#include "harness/user/kernel_plan.hpp"

namespace redtune::tuner {

// The members of the `Rules` that launch_support's templates take. `tuned` is the first pass at the size that
// was tuned. Throws InputError for a bad expression.
std::string launch_rules(const harness::KernelSpec& spec, Grid grid, const harness::Pass& tuned,
                         const DeviceLimits& device);

// What the header calls a compile-time parameter. It has a suffix, since the name itself may be a macro.
std::string parameter_member(const std::string& name);

}  // namespace redtune::tuner
