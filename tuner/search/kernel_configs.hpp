// The configs of a user's kernel.
#pragma once

#include <set>

#include "harness/user/kernel_plan.hpp"
#include "tuner/search/bench.hpp"

namespace redtune::tuner {

// The product of the swept parameters and of the blocks, grids and Ns. Throws InputError if it is too large.
std::vector<harness::Candidate> kernel_configs(const harness::KernelSpec& spec, const Axes& axes);

// Adds them to the space. Returns what has to be compiled for them: each set of definitions.
std::set<std::string> add_kernel_configs(Space& space, const Axes& axes);

// Throws InputError if no config ran, because none compiled or was legal.
void check_any_ran(const Space& space);

}  // namespace redtune::tuner
