// The winners among users' kernels' configs, as C++ that plans their launches. See docs/launch-header.md.
#pragma once

#include <span>
#include <string>

#include "tuner/report/report.hpp"

namespace redtune::tuner {

// Both are empty if there is no such winner.
struct LaunchCode {
  std::string declarations;  // For the header's namespace.
  std::string macros;        // The compile-time parameters, with names that start with the namespace's.
};

// Throws InputError if a winner does not fit its spec, or two kernels would get one name.
LaunchCode launch_code(std::span<const Report> reports, const std::string& name_space);

}  // namespace redtune::tuner
