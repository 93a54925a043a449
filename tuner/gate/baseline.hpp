// A report as the gate sees it.
#pragma once

#include <string>
#include <vector>

#include "tuner/gate/judge.hpp"
#include "tuner/report/report.hpp"

namespace redtune::tuner::gate {

struct Baseline {
  std::string file;
  Report report;
};

// Throws InputError, naming the field, if the samples do not bear out a winner's time or a name is repeated.
void check_consistent(const Baseline& baseline);

// Throws CannotMeasure for a report that was replayed or is empty.
void require_measured(const Baseline& baseline);

// Throws CannotMeasure unless times taken on `device` can be compared with the baseline's.
void require_comparable(const Baseline& baseline, const Device& device, bool warm_cache);

// Tells the rules and the reader if `device` is not the baseline's own card.
void note_card(const Baseline& baseline, const Device& device, Findings& findings);

// The winner's samples, with the empty kernel's as their control. None if there is no winner.
std::vector<Run> runs_of(const WorkloadResult& result);

// The same for the floor.
std::vector<Run> floor_runs_of(const WorkloadResult& result);

// Whether the two move the same bytes, near enough. An edited offsets file or operator may change them.
bool have_one_floor(const Problem& one, const Problem& other);

// A finding for each workload, with the baseline's side filled in. Those with a winner are not settled.
// A workload whose stored times are disturbed has that as its obstacle, and no evidence.
Findings open_findings(const Baseline& baseline, const Tolerance& tolerance);

// Notes what differs between the two, as a lead to the cause of a change.
void note_differences(const Environment& before, const Environment& after, Findings& findings);

}  // namespace redtune::tuner::gate
