// Runs probes under compute-sanitizer, which sees races and stray accesses that leave the result right.
#pragma once

#include <string>
#include <vector>

#include "tuner/check/check.hpp"

namespace redtune::tuner {

struct Sanitizer {
  std::string program;
  std::vector<std::string> probe_command;  // Its next argument is a file of the settings and the probes.
  harness::Settings settings;

  // Each tool gets a process of its own, and they run side by side.
  Sanitized operator()(const std::vector<harness::Probe>& probes) const;
};

// What one tool printed. Only a report that is known to be about a kernel counts against it.
Sanitized read_sanitizer_output(std::string_view output, bool succeeded);

}  // namespace redtune::tuner
