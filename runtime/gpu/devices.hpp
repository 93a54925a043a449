// The GPUs of this machine. Plain C++, but calling these loads the driver.
#pragma once

#include <vector>

#include "runtime/device.hpp"

namespace redtune {

// Throws CannotMeasure, with one line that says why, if there is no usable GPU.
std::vector<Device> list_devices();

// Throws CannotMeasure if there is no such GPU. Starts no context.
Device describe_device(int ordinal);

}  // namespace redtune
