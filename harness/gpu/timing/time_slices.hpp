// Shows whether the GPU is switching between this process and another, which NVML cannot see across
// containers. A kernel that spins for a known time of its own takes longer between two events only if it was
// preempted. The floor cannot show this: it may fit in one time slice while a slower subject never does.
#pragma once

#include <vector>

#include "harness/gpu/timing/runner.hpp"

namespace redtune::harness {

Job spin_job();

// Spreads a few runs of `spin` evenly through `steps`, from before the first to after the last.
void add_spins(std::vector<Step>& steps, Job& spin);

// From the spin's samples; empty if the GPU was this process's alone.
std::string preemption_in(const std::vector<double>& spins_us);

}  // namespace redtune::harness
