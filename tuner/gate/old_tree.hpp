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

// Gives each of the report's operators and kernels its copy in the old tree `folder`, and says whether the
// tree holds any code that the report times. Throws InputError if one has no copy there.
bool find_old_code(Report& report, const std::string& folder);

// Throws InputError unless `folder` looks like a checkout of the project that has the baseline.
void require_checkout(const std::string& folder, const std::string& baseline);

}  // namespace redtune::tuner::gate
