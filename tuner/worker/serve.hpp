// The worker's side of the conversation with open_worker().
#pragma once

#include <functional>
#include <memory>

#include "harness/measurer.hpp"

namespace redtune::tuner {

using OpenMeasurer = std::function<std::unique_ptr<harness::Measurer>(const harness::Settings&)>;

// Answers the supervisor until it goes or the device is lost, then ends the process with no clean-up.
// Throws InputError if no supervisor started this process.
[[noreturn]] void serve(const OpenMeasurer& open);

}  // namespace redtune::tuner
