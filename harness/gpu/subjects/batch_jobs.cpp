#include "harness/gpu/subjects/batch_jobs.hpp"

#include "redtune/batch/groups.hpp"

namespace redtune::harness {
namespace {

using detail::advance;

std::vector<ArrayEntry> arrays_of(const Problem& rows, const void* input) {
  std::vector<ArrayEntry> arrays(rows.rows);
  for (u64 i = 0; i < rows.rows; ++i)
    arrays[i] = {advance(input, i * rows.pitch * rows.traits.element_bytes), rows.columns};
  return arrays;
}

}  // namespace

cudaError_t enqueue_batch(const Config& config, const Problem& rows, const DeviceLimits& device,
                          const Kernels& kernels, const Buffers& buffers, SideStreams& side,
                          cudaStream_t stream) {
  const std::vector<ArrayEntry> arrays = arrays_of(rows, buffers.input);
  const char no_state = 0;  // A built-in operator is an empty struct.
  for (const BatchGroup& group : group_arrays(arrays)) {
    const Buffers own{nullptr, nullptr, advance(buffers.output, group.first * rows.traits.result_bytes),
                      buffers.partials, buffers.zeroed};
    REDTUNE_TRY(enqueue(make_plan(config, group.problem(rows.traits), device, kernels.limits, own), kernels,
                        group.parameter(arrays, &no_state, sizeof no_state).data(), side, stream));
  }
  return cudaSuccess;
}

std::vector<Peer> batch_peers(const PeerTask& rows) {
  if (!peers_suit_gpu()) return {};
  std::vector<Peer> calls;
  for (const ArrayEntry& array : arrays_of(rows.problem, rows.input)) {
    const Problem one{Layout::whole, 1, array.count, array.count, 0, 0, rows.problem.traits};
    void* output = advance(rows.output, calls.size() * one.traits.result_bytes);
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
