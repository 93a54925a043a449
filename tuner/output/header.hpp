// The generated header: the winners of some reports as constexpr rows for the library.
#pragma once

#include <span>
#include <string>

#include "tuner/report/report.hpp"

namespace redtune::tuner {

// A C++ namespace, perhaps nested. Throws InputError for anything else.
std::string parse_namespace(const std::string& text);

// The same bytes whatever the order of the reports. Throws InputError if they have no winner, or one whose
// variant this redtune lacks.
std::string render_header(std::span<const Report> reports, const std::string& name_space);

}  // namespace redtune::tuner
