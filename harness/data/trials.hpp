// Which data an operator is timed on, and which it is audited on.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/data/pattern.hpp"
#include "redtune/problem.hpp"

namespace redtune::harness {

// Has an answer that is the same in any order, or as near to that as the operator allows.
Pattern timing_pattern(std::string_view op, Type type, u64 seed);

std::vector<Pattern> audit_patterns(std::string_view op, Type type, const Problem& problem, u64 seed);

// For a user's operator, whose range is not known. The first is the one to time on.
std::vector<Pattern> operator_patterns(Type type, u64 seed);

// "constant data", for a message.
std::string describe(const Pattern& pattern);

}  // namespace redtune::harness
