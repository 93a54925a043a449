// The configs of a user's kernel.
#pragma once

#include <set>

#include "harness/user/kernel_plan.hpp"
#include "tuner/search/bench.hpp"

namespace redtune::tuner {

// The product of the swept parameters and of the blocks, grids and Ns. Throws InputError if it is too large.
std::vector<harness::Candidate> kernel_configs(const harness::KernelSpec& spec, const Axes& axes);

harness::KernelPlan plan_on(const harness::Workload& workload, const harness::Candidate& config,
                            const DeviceLimits& device);

// KernelSpec::current as the search would list it, if the workload has one.
std::optional<harness::Candidate> current_config(const harness::Workload& workload,
                                                 const DeviceLimits& device);

// Like launch_signature, for a config as its trial has it.
size_t own_signature(const harness::Candidate& config);

// Returns the index of its trial, which is new unless another config came to the same.
size_t add_kernel_config(Space& space, harness::Candidate config);

// What has to be compiled for the space: each set of definitions.
std::set<std::string> definitions_needed(const Space& space);

// Throws InputError if no config ran, because none compiled or was legal.
void check_any_ran(const Space& space);

}  // namespace redtune::tuner
