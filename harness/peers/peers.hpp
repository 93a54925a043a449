// CUB and Thrust, each through its best ordinary call for the operation.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "redtune/problem.hpp"

namespace redtune::harness {

struct PeerTask {
  std::string op;
  Type type;
  Problem problem;
  const void* input;
  const void* offsets;
  void* output;
};

struct Peer {
  std::string name;
  // As CUB has it: with no scratch, it only says how much it needs. A peer that blocks takes no scratch, and
  // leaves its result at the first argument, on the host.
  std::function<cudaError_t(void* scratch, size_t& bytes, cudaStream_t stream)> call;
  bool checked = true;  // False where its result has another form than ours.
  bool blocks = false;
};

// Each is empty if the library does not have the operation.
std::optional<Peer> cub_whole(const PeerTask& task);
std::optional<Peer> cub_segmented(const PeerTask& task);
std::optional<Peer> cub_equal_length(const PeerTask& task);
std::optional<Peer> thrust_whole(const PeerTask& task);

// CUB's tuning is that of the architecture that it was compiled for, so on another GPU it would be slower
// than its users see it. Why the peers are not timed on `architecture` (90 for sm_90); empty if they are.
std::string peers_refusal(u32 architecture);

// Whether the peers were compiled for the current GPU. If not, says so once on stderr.
bool peers_suit_gpu();

inline std::vector<Peer> peers_for(const PeerTask& task) {
  std::vector<Peer> peers;
  if (!peers_suit_gpu()) return peers;
  for (const auto find : {cub_whole, cub_segmented, cub_equal_length, thrust_whole}) {
    if (std::optional<Peer> peer = find(task)) peers.push_back(std::move(*peer));
  }
  return peers;
}

}  // namespace redtune::harness
