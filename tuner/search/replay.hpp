// Stands in for a GPU by giving back what a report recorded, so that the same search runs without one.
#pragma once

#include <memory>
#include <vector>

#include "tuner/input/request.hpp"
#include "tuner/report/report.hpp"

namespace redtune::tuner {

// `recording` must outlive the measurer, whose prepare() throws InputError for a workload that it lacks.
std::unique_ptr<harness::Measurer> open_replay(const Report& recording);

std::vector<Request> recorded_requests(const Report& recording);

// The built-in configs that were recorded for the workload, or beside its kernel; empty if there are none.
std::vector<Config> recorded_configs(const Report& recording, const harness::Workload& workload);

}  // namespace redtune::tuner
