// The gate on a GPU.
#pragma once

#include "tuner/gate/session.hpp"

namespace redtune::tuner::gate {

// Starting a process costs far more than its samples do, so a borderline case takes plenty in each.
inline constexpr Schedule gate_schedule = {
    .max_processes = 6, .max_disturbed = 2, .first_sampling_us = 25e3, .later_sampling_us = 75e3};

// The first process verifies and times every winner; further ones time those that are not settled.
Findings measure_and_compare(const Baseline& baseline, const GpuSetup& setup, const Tolerance& tolerance);

}  // namespace redtune::tuner::gate
