// The bytes of a probe's memory: a pattern for the input, and poison for the rest.
#pragma once

#include "harness/data/pattern.hpp"
#include "harness/user/probe.hpp"

namespace redtune::harness {

// For outputs of `length` elements each. Where it can, it keeps every partial sum exact in the type `output`,
// so that a right kernel has no error in any order.
Pattern pattern_for(Data data, const KernelSpec& spec, Type output, u64 length);

enum class Place { output, padding, shared };

// What every byte of such a place is filled with.
unsigned char poison_byte(const Probe& probe, Place place);

}  // namespace redtune::harness
