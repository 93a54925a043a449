// KERNEL.json, and the flags that name a user's operator.
#pragma once

#include <string>

#include "tuner/input/axes.hpp"
#include "tuner/report/report.hpp"

namespace redtune::tuner {

struct KernelFile {
  harness::KernelSpec spec;
  Axes axes;  // Its blocks and grids, or the usual ones.
};

// Throws InputError, naming the file and the key.
KernelFile read_kernel_file(const std::string& path);

// Throws InputError unless the kernel can take the workload, which has the kernel's operator and type.
void check_fits(const harness::KernelSpec& spec, const harness::Workload& workload);

// Gives each of the report's kernels its spec as it is today. `path` is for the kernel that it names; the
// others are read from where they were.
void reread_kernels(Report& report, const std::optional<std::string>& path);

harness::OperatorSpec parse_operator_spec(const std::string& file, const std::string& expression);

}  // namespace redtune::tuner
