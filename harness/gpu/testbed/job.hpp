// Something that can be run on the testbed: a config, a peer, the floor or an empty kernel.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>

#include "harness/measurer.hpp"

namespace redtune::harness {

struct WrongResult : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Job {
  std::function<void(cudaStream_t)> enqueue;  // Throws CudaError.
  std::function<void(cudaStream_t)> prepare;  // If it is set, comes before each launch and is not timed.
  // For a result that ends up on the host. Called once the stream is idle; puts the result in the output to
  // be checked, or checks it itself and throws WrongResult. Returns the microseconds of any work that counts.
  std::function<double(cudaStream_t)> finish_on_host;
  // `enqueue` is a blocking call, so it cannot be queued behind the wait kernel.
  bool blocks = false;
  bool checked = true;   // False if it does not compute the workload's results in their format.
  bool repeats = false;  // Promises the same bits every time.
  u32 operations = 1;    // Launches, copies and waits that it queues.
  u64 partials_bytes = 0;
  u64 zeroed_bytes = 0;
  double timeout_s = 2;
  Outcome outcome;
};

}  // namespace redtune::harness
