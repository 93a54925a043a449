// Whether samples were taken on a disturbed GPU, by the samples alone: NVML shows no copies, and no process
// in another container. The floor and the empty kernel are the evidence. Both are built into the program, so
// no change to the kernels under test can slow them. docs/gate.md gives the rules.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tuner/report/report.hpp"

namespace redtune::tuner {

// What is known of a workload's floor without measuring it.
struct FloorBound {
  double at_peak_us = 0;   // At the memory's peak bandwidth; 0 if that is unknown, or is not the limit.
  double least_share = 0;  // Of that peak, which a quiet GPU reaches.
  bool on_host = false;    // The floor is a copy from the host, whose time has the host's noise in it.
};

FloorBound floor_bound(const harness::Workload& workload, const Problem& problem, const Device& device);

// What is amiss with one process's samples; empty if nothing is, or if they are too few to tell.
std::string disturbance_in(const std::vector<double>& floor_us, const std::vector<double>& empty_us,
                           const FloorBound& bound);

// What the harness saw during a batch, or else what its floor and its empty kernel show.
std::string disturbance_in(const harness::Batch& batch, const std::vector<harness::Outcome>& outcomes,
                           const FloorBound& bound);

// The same for a report's workload: its warning, or else what its stored samples show.
std::string disturbance_in(const WorkloadResult& result, const Device& device);

// Starts the warning that marks a workload as disturbed. Stored reports have these very words.
inline constexpr std::string_view disturbed_warning = "some samples were disturbed: ";

}  // namespace redtune::tuner
