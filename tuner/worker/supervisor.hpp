// Measures in a worker process, so that a config which spoils the GPU context costs only a restart.
#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "harness/measurer.hpp"

namespace redtune::tuner {

struct WorkerOptions {
  // A program that calls serve(). The default is this very program, even if a build has since replaced it.
  std::vector<std::string> command = {"/proc/self/exe", "worker"};
  // How long a worker may go without progress. Only a backstop: the harness times each launch itself, and
  // Settings::launch_timeout_s is added to this.
  std::chrono::milliseconds silence_limit = std::chrono::minutes(2);
};

// Never throws DeviceLost: a config that faults or hangs on its own gets that as its outcome, now and in
// later batches of the workload. The worker starts at once, and never outlives this process.
std::unique_ptr<harness::Measurer> open_worker(const harness::Settings& settings,
                                               const WorkerOptions& options = {});

}  // namespace redtune::tuner
