// Reports in other tools' formats; docs/reports.md describes them.
#pragma once

#include <span>
#include <string>

#include "tuner/report.hpp"

namespace redtune::tuner {

// A row for each yardstick and each config.
std::string render_csv(std::span<const Report> reports);

// Each sample of the winners and the yardsticks is a repetition, named as redtune-bench names it.
std::string render_gbench(const Report& report);

// The Open Autotuning Results Schema, 1.0.0.
std::string render_t4(const Report& report);

}  // namespace redtune::tuner
