// Values as C++ source. Whatever a report holds, it becomes one token and never code.
#pragma once

#include <string>
#include <string_view>

#include "redtune/base.hpp"

namespace redtune::tuner {

std::string string_literal(std::string_view text);
std::string integer_literal(i64 value);

// Each run of other characters becomes one underscore.
std::string as_identifier(std::string_view text);

}  // namespace redtune::tuner
