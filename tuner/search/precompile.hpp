// Fills the compile cache for a user's kernel, with a process on each core. Threads would not do: NVRTC lets
// only one of a process's threads parse at a time, and for a small kernel that is much of the work.
#pragma once

#include <set>
#include <string>

#include "harness/user/spec.hpp"

namespace redtune::tuner {

// Only saves time: whatever fails here fails again, with its message, when the worker compiles it. Does
// nothing until use_compile_command() has been called.
void precompile(const harness::KernelSpec& spec, const std::set<std::string>& definitions, u32 architecture,
                double limit_s);

// Says that this program has the command `compile SPEC ARCHITECTURE DEFINITIONS...`.
void use_compile_command(bool use = true);

}  // namespace redtune::tuner
