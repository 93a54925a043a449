// One self-contained HTML page. All of it is worked out here, so that a browser has only to show it.
#pragma once

#include <span>
#include <string>

#include "tuner/report/report.hpp"

namespace redtune::tuner {

std::string render_html(std::span<const Report> reports);

// The page's first chart. Throws InputError if there are no workloads.
std::string render_svg(const Report& report);

}  // namespace redtune::tuner
