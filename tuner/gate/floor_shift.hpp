// The floor now against the floor then. Its code never changes, so a shift is the GPU's doing.
#pragma once

#include <string>

#include "tuner/gate/judge.hpp"

namespace redtune::tuner::gate {

struct FloorShift {
  double share = 0;   // Of its old time; above zero if it is slower now. Zero if chance may explain it.
  std::string cause;  // Empty unless it is so large that the two sides cannot be compared.

  [[nodiscard]] bool is_disturbed_now() const { return !cause.empty() && share > 0; }
};

// Nothing if either side lacks samples. With `paired` subjects, the stored floor may be from any card and
// driver, so only a gross slow-down counts.
FloorShift floor_shift(const Floors& floors, bool paired, const Rules& rules);

}  // namespace redtune::tuner::gate
