// The files that a report's workloads name: operators, kernels, offsets and inputs. In memory their paths
// start at the working directory. In a report's file they start at its folder, so that a checkout can move.
#pragma once

#include <filesystem>
#include <optional>

#include "harness/workload.hpp"

namespace redtune::tuner {

bool names_files(harness::Workload workload);

// Where a report's file lies, or will; a link is followed. Empty for a pipe or a device.
std::optional<std::filesystem::path> folder_of_report(const std::filesystem::path& file);

// Makes the paths start at `folder`. An absolute one stays so if it leads out of the project, as to a data
// set that all checkouts share.
void store_paths(harness::Workload& workload, const std::filesystem::path& folder);

// The reverse. `from_folder` is false for a report whose paths start wherever it was tuned: they are tried
// from the working directory, then from `folder` and each folder above it.
void restore_paths(harness::Workload& workload, const std::filesystem::path& folder, bool from_folder);

}  // namespace redtune::tuner
