#include <cub/device/device_reduce.cuh>

#include "harness/peers/folds.cuh"

namespace redtune::harness {

// With 32-bit offsets, CUB's faster choice, and so up to 2^32 - 1 elements.
std::optional<Peer> cub_whole(const PeerTask& task) {
  if (!is_one_array(task.problem) || task.problem.columns > ~u32{0}) return std::nullopt;
  const auto count = static_cast<u32>(task.problem.columns);
  return with_type(task.type, [&](auto element) -> std::optional<Peer> {
    using T = decltype(element);
    if (is_arg(task)) {
      const T* input = static_cast<const T*>(task.input);
      auto* result = static_cast<ArgResult<T>*>(task.output);
      const auto call = [=, highest = task.op == "argmax"](void* scratch, size_t& bytes,
                                                           cudaStream_t stream) {
        return highest ? cub::DeviceReduce::ArgMax(scratch, bytes, input, &result->value, &result->index,
                                                   count, stream)
                       : cub::DeviceReduce::ArgMin(scratch, bytes, input, &result->value, &result->index,
                                                   count, stream);
      };
      return Peer{"cub", call, count > 0};
    }
    return with_fold<T>(task, [&](auto input, auto functor, auto first) {
      return Peer{"cub", [=, output = static_cast<decltype(first)*>(task.output)](
                             void* scratch, size_t& bytes, cudaStream_t stream) {
                    if constexpr (std::is_pointer_v<decltype(input)>) {
                      return cub::DeviceReduce::Reduce(scratch, bytes, input, output, count, functor, first,
                                                       stream);
                    } else {  // A count. This call keeps CUB's vector loads, and 32 bits are enough.
                      return cub::DeviceReduce::TransformReduce(scratch, bytes, input.base(), output, count,
                                                                functor, IsNonZero{}, u32{}, stream);
                    }
                  }};
    });
  });
}

}  // namespace redtune::harness
