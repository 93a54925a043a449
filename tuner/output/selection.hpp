// Parts of reports, for export.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tuner/report/report.hpp"

namespace redtune::tuner {

// Keeps the workloads named `prefix` or `prefix/...`, and the reports that have any. Throws InputError if
// none do.
void keep_workloads(std::vector<Report>& reports, const std::string& prefix);

// Of each workload's candidates, keeps the `count` fastest, the winner, each variant's fastest, and one of
// each variant and verdict that has no time. The rest are counted in `omitted`.
void keep_fastest(Report& report, size_t count);

// Keeps what the gate and a header read: the winners with their samples, the floors and the empty kernels.
// The other candidates are counted in `omitted`.
void keep_baseline(Report& report);

// For formats that describe one GPU. Throws InputError if the reports differ in GPU or cache mode, or share a
// workload.
Report as_one_report(std::vector<Report> reports);

}  // namespace redtune::tuner
