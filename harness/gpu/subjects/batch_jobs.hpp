// A batch workload as separate arrays. The testbed holds them as rows with poisoned gaps between them.
#pragma once

#include "harness/peers/peers.hpp"
#include "redtune/launch.hpp"

namespace redtune::harness {

// As reduce_batch does it. `buffers` has scratch enough for any of its groups.
cudaError_t enqueue_batch(const Config& config, const Problem& rows, const DeviceLimits& device,
                          const Kernels& kernels, const Buffers& buffers, SideStreams& side,
                          cudaStream_t stream);

// One call of CUB for each array, if it has the operation.
std::vector<Peer> batch_peers(const PeerTask& rows);

}  // namespace redtune::harness
