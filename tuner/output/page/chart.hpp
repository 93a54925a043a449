// Bandwidth against size, as SVG.
#pragma once

#include <string>
#include <vector>

#include "tuner/output/page/markup.hpp"
#include "tuner/report/report.hpp"

namespace redtune::tuner::page {

// A chart for each run of workloads that differ only in one side of their shape, the longest first. Then one,
// without lines, of all the others. Each is a complete SVG document.
std::vector<Markup> bandwidth_charts(const Report& report);

}  // namespace redtune::tuner::page
