// Runs real plans on the emulator, between guard zones, and compares them with the reference.
#pragma once

#include "tests/kernels/cases.hpp"
#include "tests/kernels/simt.hpp"

namespace redtune::test {

// One variant on one operator and type, compiled for the CPU.
struct Emulated {
  Variant variant;
  const char* op;
  Type type;
  OperatorTraits traits;
  void (*main)(const Args&);
  void (*partials)(const Args&);
  void (*finish_on_host)(const Buffers&, u64 states, u64 length);
};

// Says what went wrong; empty if nothing did. The config must take the case. With bad offsets, any
// results will do.
std::string emulate(const Emulated& kernel, const Config& config, const Case& test,
                    const DeviceLimits& device, simt::Order order);

// Any block, grid, Ns and streams. The plan may refuse it.
Config random_config(Random& random, Variant variant, const Problem& problem);

// Describes the first of `count` random cases that goes wrong; empty if none does.
std::string emulate_random(const Emulated& kernel, u64 count);

}  // namespace redtune::test
