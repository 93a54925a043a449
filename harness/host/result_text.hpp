// Results as `redtune reduce` writes them: a number each, the index for argmin and argmax, a pair for minmax
// and meanvar.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/data/result_format.hpp"

namespace redtune::harness {

// A line each.
std::string results_as_text(const ResultFormat& format, std::span<const char> results);

// {"result": [...]}, with "nan", "inf" and "-inf" as strings.
std::string results_as_json(const ResultFormat& format, std::span<const char> results);

// Pairs add a last axis to `shape`.
std::string results_as_npy(const ResultFormat& format, std::span<const char> results, std::vector<u64> shape);

}  // namespace redtune::harness
