// Joins reports from one kind of GPU into one.
#pragma once

#include <string>
#include <vector>

#include "tuner/report/report.hpp"

namespace redtune::tuner {

struct Part {
  std::string file;  // For messages.
  Report report;
};

// Shards come out in the order of their suite, and other reports in the order given. Throws one InputError
// that names every part which is missing, doubled or from another run.
Report merge_reports(std::vector<Part> parts);

}  // namespace redtune::tuner
