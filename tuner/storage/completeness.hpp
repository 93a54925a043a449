// Whether reports hold all that was asked for, and what is lost if one takes the place of another.
#pragma once

#include <span>
#include <string>

#include "tuner/report/report.hpp"

namespace redtune::tuner {

// Why a workload has no winner, from the least grave.
enum class Trouble { none, bad_input, cannot_measure, all_wrong };

Trouble trouble_of(const WorkloadResult& result);
Trouble trouble_of(const Report& report);  // The gravest.

// `written` is false if the results went to a spare path.
int exit_status(Trouble trouble, bool written);

// In words: the workloads for which none of the reports has a winner, and the shards that are not among them.
// Empty if there are none.
std::string gaps_in(std::span<const Report> reports);

// In words: how `report` is worse than what the file holds now. Empty if it is not, or there is no such file.
// With `may_drop_workloads`, a report that has no gap of its own need not have the file's workloads.
std::string loss_in_replacing(const std::string& path, const Report& report, bool may_drop_workloads);

// Throws InputError if there is such a loss.
void check_no_loss(const std::string& path, const Report& report, bool may_drop_workloads);

// Where results go when `path` is to stay as it is.
inline std::string spare_path(const std::string& path) { return path + ".new"; }

// Writes the report to `path`; or, if that would be a loss, to its spare path, says so and returns false.
bool write_unless_worse(const Report& report, const std::string& path);

}  // namespace redtune::tuner
