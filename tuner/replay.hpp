// Stands in for a GPU by giving back what a report recorded, so that the same search runs without one.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "tuner/input/request.hpp"
#include "tuner/report.hpp"

namespace redtune::tuner {

// The reason with which a replay refuses a subject that has no recorded time.
inline constexpr std::string_view not_recorded = "the recording has no time for it";

// `recording` must outlive the measurer, whose prepare() throws InputError for a workload that it lacks.
std::unique_ptr<harness::Measurer> open_replay(const Report& recording);

std::vector<Request> recorded_requests(const Report& recording);

// The space that was recorded for the workload; empty if the workload was not.
std::vector<Config> recorded_configs(const Report& recording, const harness::Workload& workload);

}  // namespace redtune::tuner
