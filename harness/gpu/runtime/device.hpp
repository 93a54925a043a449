// One GPU's description.
#pragma once

#include "harness/measurer.hpp"

namespace redtune::harness {

// Throws CannotMeasure if there is no such GPU. Starts no context.
Device describe_device(int ordinal);

}  // namespace redtune::harness
