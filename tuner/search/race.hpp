// From screened configs to one: successive halving, the audit, and the choice among the finalists.
#pragma once

#include <vector>

#include "tuner/search/bench.hpp"
#include "tuner/search/estimate.hpp"

namespace redtune::tuner {

// Far wider than the noise of a sample.
inline constexpr Margin within_reach = {0.15, 2.5};

// The time so far of the pool's first.
double leader_us(const Space& space, const Pool& pool);

// Sorts the pool, fastest first, and keeps at most `most` that are within `margin` of the first.
void keep_fastest(const Space& space, Pool& pool, size_t most, Margin margin);

// Screens, races and audits. The finalists come fastest first, and all have passed the audit; there are
// none only if no config that may win is right.
Pool find_finalists(const Bench& bench, Space& space);

// Samples the finalists afresh. Returns the fastest and those that tie with it, the simplest first.
Pool choose(const Bench& bench, Space& space, Pool finalists);

// The fixed rule that settles ties.
bool is_simpler(const Config& a, const Config& b);

}  // namespace redtune::tuner
