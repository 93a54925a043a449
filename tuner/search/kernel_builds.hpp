// A program has one build of its kernel for all sizes, so a range varies only what is chosen at run time.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tuner/search/space.hpp"

namespace redtune::tuner {

struct Nominee {
  Config config;           // For a user's kernel, a stand-in that has its launch.
  std::string parameters;  // Of a user's kernel: its build's at the largest size, or all of a case's axes.
};
using Nominees = std::vector<Nominee>;

// Each build that has a time in `spaces`, with its `count` fastest launches at each size. First come those
// that can take the most of `workloads`, and of those the one that loses least to the fastest config of each
// size.
std::vector<Nominees> rank_builds(const std::map<u64, Space>& spaces,
                                  const std::vector<harness::Workload>& workloads, size_t count);

harness::Candidate own_candidate(const harness::KernelSpec& spec, const Nominee& nominee);

}  // namespace redtune::tuner
