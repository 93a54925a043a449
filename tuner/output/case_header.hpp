// The winners among cases' configs, as C++ that gives their axes for a shape. See docs/cases.md.
#pragma once

#include "tuner/output/launch_header.hpp"

namespace redtune::tuner {

// The declarations need <optional>. Throws InputError if a winner's axes are not whole numbers.
LaunchCode case_code(std::span<const Report> reports, const std::string& name_space);

}  // namespace redtune::tuner
