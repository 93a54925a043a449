// Finds why a probe fails, by changing one thing about it at a time.
#pragma once

#include "tuner/check/check.hpp"

namespace redtune::tuner {

// A fault or a hang comes back as the observation's status.
harness::Observation observe(harness::Prober& prober, const harness::Probe& probe);

inline bool is_lost(const harness::Observation& seen) {
  return seen.status == harness::Status::faulted || seen.status == harness::Status::hung;
}

// `larger` is a failing probe with many blocks, on which a race has a better chance to show.
Diagnosis diagnose(harness::Prober& prober, const harness::Probe& probe, const harness::Observation& seen,
                   const harness::Probe& larger, const DeviceLimits& device);

}  // namespace redtune::tuner
