// The gate's verdicts, and the rules that lead to them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tuner/gate/estimate.hpp"

namespace redtune::tuner::gate {

enum class Decision { same, faster, slower, wrong, unjudged };

// A slow-down counts only if it is past both.
struct Tolerance {
  double threshold = 0.02;
  std::optional<double> min_change_us;  // By default gpu_min_change_us on our timer, and else nothing.
};

// As large as the offset between processes, so that no alarm rests on the control alone.
inline constexpr double gpu_min_change_us = 0.4;

// How much longer one card may take than another of its model. Among H100s it is up to 3.7%.
inline constexpr double card_spread = 0.04;

struct Rules {
  double threshold = 0;
  double min_change_us = 0;
  ProcessNoise noise;
  size_t workloads = 1;     // They share the risk of a false alarm.
  bool other_card = false;  // The stored times are from another card of the same model.
};

Rules gpu_rules(const Tolerance& tolerance, size_t workloads);

inline constexpr const char* repair_advice = "'redtune gate --update' on a quiet GPU repairs it";

struct Judgement {
  Decision decision = Decision::unjudged;  // If no more samples are taken.
  std::string cause;                       // Empty for a pass.
  bool settled = true;                     // Whether more samples would be wasted.
  std::optional<Change> change;
  double margin_us = 0;              // Half of the change's 95% interval.
  bool disturbed = false;            // The new times are, which is why there is no decision.
  std::vector<std::string> details;  // Lines that explain the cause.
};

Judgement judge(const Evidence& evidence, const Rules& rules);

// A run from a disturbed process.
struct Discarded {
  std::string cause;  // Empty if only another workload showed the disturbance.
  Run run;
  Run floor;
};

struct Finding {
  std::string name;
  Evidence evidence;
  Judgement judgement;
  std::string obstacle;  // Why no time can be compared with the baseline's, if none can.
  std::vector<Discarded> discarded;
};

struct Findings {
  std::string title;  // What was compared with what.
  Rules rules;
  std::vector<Finding> workloads;
  std::vector<std::string> notes;
  bool accepted = false;  // The new times have become the baseline, whatever their verdicts.
};

// If one workload's new times are disturbed, no other is a regression: the neighbour may have slowed it
// without showing there.
void doubt_slowdowns(Findings& findings);

// Unless accepted: 1 if any workload is slower or wrong; else 3 if any is unjudged, or there are none.
int exit_status(const Findings& findings);

}  // namespace redtune::tuner::gate
