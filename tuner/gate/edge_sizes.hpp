// Runs `redtune check` on the winner of a user's kernel.
#pragma once

#include <string>

#include "harness/user/probe.hpp"
#include "tuner/report/report.hpp"

namespace redtune::tuner::gate {

// The check's text if the winner is wrong on some input, and else empty. Throws InputError or CannotMeasure
// if it cannot be checked.
std::string flaw_at_edge_sizes(harness::Prober& prober, const WorkloadResult& result,
                               const DeviceLimits& device);

}  // namespace redtune::tuner::gate
