// The right answers, by plain loops in long double. Nothing here comes from the operators.
#pragma once

#include <span>
#include <string>

#include "tests/kernels/cases.hpp"

namespace redtune::test {

// Names the first wrong output; empty if all are right.
std::string mismatch(const Case& test, std::span<const std::byte> output);

}  // namespace redtune::test
