// The jobs of a workload in host memory. Each makes the whole trip: copy in, reduce, results back. Their
// input is a copy of the testbed's, and their results go to its output to be checked.
#pragma once

#include "harness/gpu/testbed/testbed.hpp"
#include "redtune/workspace.hpp"
#include "runtime/gpu/host_task.hpp"

namespace redtune::harness {

class HostJobs {
 public:
  HostJobs(Testbed& testbed, const DeviceLimits& device) : testbed_(testbed), device_(device) {}

  // The config's plan must not be refused.
  Job for_task(detail::HostTask task, const Config& config);

  // A plain copy to the device, then the peer's job, then a copy back.
  Job around(Job peer);

  // Only the copy in, from pinned memory. Results can go back at the same time.
  Job floor();

 private:
  Job blocking_job(std::function<void(cudaStream_t)> enqueue);
  void refresh(cudaStream_t stream);
  void copy_in(const char* from, u64 bytes, cudaStream_t stream) const;
  void copy_out(cudaStream_t stream) const;

  u64 shift_bytes() const;
  u64 input_bytes() const;
  u64 offsets_bytes() const;
  const char* input() const;

  Testbed& testbed_;
  const DeviceLimits& device_;
  u64 copied_upload_ = 0;
  PinnedBuffer pinned_;
  std::vector<char> pageable_;
  PinnedBuffer offsets_;
  PinnedBuffer results_;
  Workspace workspace_;
};

}  // namespace redtune::harness
