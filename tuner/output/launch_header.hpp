// The winners among a user's kernels' configs, as constexpr launch parameters.
#pragma once

#include <span>
#include <string>

#include "tuner/report/report.hpp"

namespace redtune::tuner {

// A struct for each winner, to go in the header's namespace; empty if there is none. `literal` quotes text.
std::string launch_structs(std::span<const Report> reports, std::string (*literal)(std::string_view));

}  // namespace redtune::tuner
