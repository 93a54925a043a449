// The peer of a batch. The testbed holds its arrays as rows with poisoned gaps between them.
#pragma once

#include "harness/peers/peers.hpp"

namespace redtune::harness {

// One call of CUB for each array, if it has the operation.
std::vector<Peer> batch_peers(const PeerTask& rows);

}  // namespace redtune::harness
