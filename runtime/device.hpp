// One GPU's description. Plain C++.
#pragma once

#include <string>

#include "redtune/problem.hpp"

namespace redtune {

struct Device {
  std::string name;
  std::string uuid;
  DeviceLimits limits;
  u64 memory_bytes = 0;
  u64 l2_bytes = 0;
  u32 clock_khz = 0;
  u32 memory_clock_khz = 0;
  u32 memory_bus_bits = 0;
  double peak_gb_per_s = 0;
};

}  // namespace redtune
