// A program has one build of its kernel for all sizes, so a range varies only what is chosen at run time.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tuner/search/space.hpp"

namespace redtune::tuner {

struct Nominees {
  std::string parameters;  // Of a user's kernel, at the largest size.
  std::vector<Config> configs;
};

// Each build that has a time in `spaces`, with its `count` fastest launches at each size. First come those
// that can take the most of `workloads`, and of those the one that loses least to the fastest config of each
// size.
std::vector<Nominees> rank_builds(const std::map<u64, Space>& spaces,
                                  const std::vector<harness::Workload>& workloads, size_t count);

// The stand-in `launch` of a user's kernel, with these compile-time parameters.
harness::Candidate own_candidate(const harness::KernelSpec& spec, const Config& launch,
                                 const std::string& parameters);

}  // namespace redtune::tuner
