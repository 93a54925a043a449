// The part of a launch header that is the same for every kernel.
#pragma once

#include <string_view>

namespace redtune::tuner {

extern const std::string_view launch_includes;

// C++17 for the namespace launch_detail: checked arithmetic, and the loop over a kernel's passes.
extern const std::string_view launch_support;

}  // namespace redtune::tuner
