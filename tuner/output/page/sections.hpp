// What the page says of one workload. Each section has a bounded size, however many configs there are.
#pragma once

#include "tuner/output/page/markup.hpp"
#include "tuner/report/report.hpp"

namespace redtune::tuner::page {

// The winner's geometry, resources and header, ready to copy.
Markup launch_section(const Report& report, const WorkloadResult& result);

// Each variant at its best, from the slowest to the fastest, then the default, the peers and the floor.
Markup ladder_section(const Report& report, const WorkloadResult& result);

// How much each of the five axes matters.
Markup axes_section(const WorkloadResult& result);

// Block × grid, for each variant.
Markup heat_map_section(const WorkloadResult& result);

// The configs without a time, by reason.
Markup rejected_section(const WorkloadResult& result);

}  // namespace redtune::tuner::page
