// What a failure on each kind of value usually means.
#pragma once

#include "tuner/check/check.hpp"

namespace redtune::tuner {

// For a kernel that takes in the right elements, and is wrong on this kind of value.
Diagnosis value_trouble(harness::Data::Kind kind, const harness::KernelSpec& spec, Type output);

}  // namespace redtune::tuner
