// Turns configs and peers into jobs. A job reads the testbed's buffers when it is enqueued, so scratch may
// be reserved after it is made.
#pragma once

#include "harness/gpu/subjects/host_jobs.hpp"
#include "harness/gpu/testbed/testbed.hpp"
#include "harness/peers/peers.hpp"
#include "redtune/launch.hpp"
#include "runtime/gpu/modules.hpp"

namespace redtune::harness {

class JobMaker {
 public:
  JobMaker(Testbed& testbed, Modules& modules)
      : testbed_(testbed), modules_(modules), host_jobs_(testbed, modules.device()) {}

  // A job that cannot run has the reason as its outcome. `old_operator` is the copy of the user's operator
  // in `sources`, if that is not the testbed's.
  Job for_candidate(const Subject& subject, const Sources& sources,
                    const OwnOperator* old_operator = nullptr);
  Job for_peer(const std::string& name, cudaStream_t stream);

  Job for_host_floor() { return host_jobs_.floor(); }

  std::vector<Peer> peers() const;

 private:
  Job for_peer_on_device(const std::string& name, cudaStream_t stream);
  double finish_states(u64 count, cudaStream_t stream);
  void upload_result(const void* result, cudaStream_t stream) const;

  Testbed& testbed_;
  Modules& modules_;
  SideStreams side_streams_;
  PinnedBuffer host_states_;
  DeviceBuffer peer_scratch_;
  HostJobs host_jobs_;
};

}  // namespace redtune::harness
