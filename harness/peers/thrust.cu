// Thrust's faster choice, which covers up to 2^31 - 1 elements.
#define THRUST_FORCE_32_BIT_OFFSET_TYPE

#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/system_error.h>

#include <cstring>
#include <limits>

#include "harness/peers/folds.cuh"

namespace redtune::harness {

// Its time includes its allocation and the copy back, which a caller cannot avoid.
std::optional<Peer> thrust_whole(const PeerTask& task) {
  if (!is_one_array(task.problem) || task.problem.columns > std::numeric_limits<int>::max())
    return std::nullopt;
  const auto count = static_cast<int>(task.problem.columns);
  std::optional<Peer> peer = with_type(task.type, [&](auto element) {
    using T = decltype(element);
    return with_fold<T>(task, [&](auto input, auto functor, auto first) {
      return Peer{"thrust", [=](void* result, size_t& /*bytes*/, cudaStream_t stream) {
                    try {
                      const auto value =
                          thrust::reduce(thrust::cuda::par.on(stream), input, input + count, first, functor);
                      std::memcpy(result, &value, sizeof value);
                    } catch (const thrust::system_error& error) {
                      return static_cast<cudaError_t>(error.code().value());
                    }
                    return cudaSuccess;
                  }};
    });
  });
  if (peer) peer->blocks = true;
  return peer;
}

}  // namespace redtune::harness
