// Which of the check's cases run under compute-sanitizer, and what its findings do to the verdict.
#pragma once

#include "tuner/check/check.hpp"
#include "tuner/check/constraints.hpp"

namespace redtune::tuner {

// Gives the result a failure, or a note.
void sanitize_right_cases(const std::vector<Case>& cases, const CheckOptions& options, CheckResult& result);

// For a result that has a failure. A race can look like an unset slot or a miscount, since it goes the same
// way each time.
void look_for_race(const CheckOptions& options, CheckResult& result);

}  // namespace redtune::tuner
