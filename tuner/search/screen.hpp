// The first look at every config.
#pragma once

#include "tuner/search/bench.hpp"

namespace redtune::tuner {

// The reason of a config that is skipped for lack of time. Screening again takes it up.
inline constexpr std::string_view budget_ran_out = "the budget ran out";

inline constexpr u32 default_sweep_samples = 15;

// Takes one sample of each legal config that has none, the most promising first, until the budget has only
// enough left to pick a winner. A config whose lower bound exceeds a contender's time is not run.
// A sweep ignores the bounds, and goes on to take all of its samples.
void screen(const Bench& bench, Space& space);

}  // namespace redtune::tuner
