// The short summary of a run: a line a workload.
#pragma once

#include <string>

#include "tuner/base/text.hpp"
#include "tuner/report/report.hpp"

namespace redtune::tuner {

// Its first rows are the workloads, in order.
Sheet summarise(const Report& report);

std::string render_table(const Report& report);
std::string render_markdown(const Report& report);

}  // namespace redtune::tuner
