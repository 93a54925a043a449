#include "harness/gpu/subjects/batch_peers.hpp"

#include "runtime/gpu/call.hpp"

namespace redtune::harness {

std::vector<Peer> batch_peers(const PeerTask& rows) {
  if (!peers_suit_gpu()) return {};
  std::vector<Peer> calls;
  for (const ArrayEntry& array : arrays_of(rows.problem, rows.input)) {
    const Problem one{Layout::whole, 1, array.count, array.count, 0, 0, rows.problem.traits};
    void* output = detail::advance(rows.output, calls.size() * one.traits.result_bytes);
    const std::optional<Peer> call = cub_whole({rows.op, rows.type, one, array.data, nullptr, output});
    if (!call) return {};
    calls.push_back(*call);
  }
  Peer loop = calls.at(0);
  loop.call = [calls](void* scratch, size_t& bytes, cudaStream_t stream) {
    for (const Peer& one : calls) REDTUNE_TRY(one.call(scratch, bytes, stream));
    return cudaSuccess;
  };
  return {loop};
}

}  // namespace redtune::harness
