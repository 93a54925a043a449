// The gate's findings for people, for CI servers and for scripts.
#pragma once

#include <optional>
#include <string>

#include "tuner/gate/judge.hpp"

namespace redtune::tuner::gate {

std::string render_table(const Findings& findings);
std::string render_markdown(const Findings& findings);
std::string render_junit(const Findings& findings);
std::string render_json(const Findings& findings);  // With every sample.

// If nothing at all was compared, and all for one reason, that reason.
std::optional<std::string> common_obstacle(const Findings& findings);

}  // namespace redtune::tuner::gate
