// The GPUs of a machine, for people and for scripts.
#pragma once

#include <string>
#include <vector>

#include "harness/measurer.hpp"

namespace redtune::tuner {

std::string render_devices(const std::vector<Device>& devices);

// An array, in the order of --device, of objects like a report's "device".
std::string render_devices_json(const std::vector<Device>& devices);

}  // namespace redtune::tuner
