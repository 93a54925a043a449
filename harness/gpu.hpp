// The harness's entry points. Plain C++, but calling them starts CUDA in this process.
#pragma once

#include <memory>
#include <vector>

#include "harness/measurer.hpp"

namespace redtune::harness {

// Throws CannotMeasure, with one line that says why, if there is no usable GPU.
std::vector<Device> list_devices();

// Measures on the GPU in this process. Its measure() may throw DeviceLost.
std::unique_ptr<Measurer> open_gpu(const Settings& settings);

}  // namespace redtune::harness
