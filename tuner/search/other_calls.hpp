// A header's row matches more calls than the one that was tuned. These steps time a config against the
// library's default on the hardest of those, so that no row is much slower than no header.
#pragma once

#include "tuner/search/bench.hpp"

namespace redtune::tuner {

// The sizes near enough to `size` to use its winner.
Range neighbourhood(u64 size);

// Segments with no promise: the same workload with other lengths, offset types and nearby counts.
std::vector<harness::Workload> other_lengths(const harness::Workload& workload, const Problem& problem);

// The finalists that may win, and so for segments with no promise those that keep up on other lengths. If
// none does, it is the default; or in a space without the default, all of them. The space's workload is
// current again afterwards.
Pool keep_safe(const Bench& bench, Space& space, const Pool& finalists);

// Each may leave another workload current.
// Whether a trial keeps up on other lengths; false where the workload does not ask that.
bool takes_any_lengths(const Bench& bench, Space& space, size_t index);
// Narrows the result's coverage to its own shape, unless its winner keeps up on the shapes around it.
void settle_coverage(const Bench& bench, Space& space, size_t winner, WorkloadResult& result);

}  // namespace redtune::tuner
