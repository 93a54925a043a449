// The harness's entry point. Plain C++, but calling it starts CUDA in this process.
#pragma once

#include <memory>

#include "harness/measurer.hpp"

namespace redtune::harness {

// Measures on the GPU in this process. Its measure() may throw DeviceLost.
std::unique_ptr<Measurer> open_gpu(const Settings& settings);

}  // namespace redtune::harness
