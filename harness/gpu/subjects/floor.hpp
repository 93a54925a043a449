// The floor: the fastest launch of a kernel that only reads the workload's bytes and writes its outputs'.
#pragma once

#include "harness/gpu/timing/runner.hpp"

namespace redtune::harness {

Job floor_job(const Testbed& testbed, MoveShape shape);

// Races launch shapes on the loaded workload.
MoveShape fastest_move(const Testbed& testbed, Runner& runner, const DeviceLimits& device);

}  // namespace redtune::harness
