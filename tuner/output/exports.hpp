// Reports in other tools' formats; docs/reports.md describes them.
#pragma once

#include <span>
#include <string>

#include "tuner/report/report.hpp"

namespace redtune::tuner {

// A row for each config, and for each of subjects_of.
std::string render_csv(std::span<const Report> reports);

// Each sample of each of subjects_of is a repetition, named as redtune-bench names it.
std::string render_gbench(const Report& report);

// The Open Autotuning Results Schema, 1.0.0.
std::string render_t4(const Report& report);

}  // namespace redtune::tuner
