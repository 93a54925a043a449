// The gate without a GPU: two files are compared.
#pragma once

#include <string>

#include "tuner/gate/baseline.hpp"

namespace redtune::tuner::gate {

// Throws InputError for anything but a consistent report.
Baseline read_baseline(const std::string& file);

// Two reports, or two files of Google Benchmark JSON. Throws InputError for anything else.
Findings compare_files(const std::string& baseline_file, const std::string& candidate_file,
                       const Tolerance& tolerance);

}  // namespace redtune::tuner::gate
