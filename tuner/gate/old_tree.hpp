// The old side of `gate --against`: an earlier checkout of the kernels, of the user's own code, or of both.
#pragma once

#include <optional>
#include <string>

#include "tuner/report/report.hpp"

namespace redtune::tuner::gate {

// The folder, or its kernels/, if that has headers in redtune/.
std::optional<std::string> find_kernel_tree(const std::string& folder);

// The same, but throws InputError if there is none.
std::string kernel_tree(const std::string& folder);

// Gives each of the report's operators and kernels its copy in the old tree `folder`. Throws InputError if
// one has no copy there, or if the tree holds nothing that the report times.
void find_old_code(Report& report, const std::string& folder);

}  // namespace redtune::tuner::gate
