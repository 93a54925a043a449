// Makes today's times the baseline.
#pragma once

#include <optional>

#include "tuner/gate/session.hpp"

namespace redtune::tuner::gate {

// A baseline's own error is part of every later comparison, and only more processes shrink it.
inline constexpr u32 baseline_processes = 5;

struct Update {
  Findings findings;             // The new times against the old.
  std::optional<Report> report;  // Empty unless every winner was right and could be timed.
};

// Times the winners, floors, defaults and peers afresh. `command` is recorded in the report.
Update update_baseline(const Baseline& baseline, const GpuSetup& setup, const Tolerance& tolerance,
                       const std::string& command);

}  // namespace redtune::tuner::gate
