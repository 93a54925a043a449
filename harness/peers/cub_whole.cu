#include <cub/device/device_reduce.cuh>
#include <limits>

#include "harness/peers/folds.cuh"

namespace redtune::harness {
namespace {

template <class T>
std::optional<Peer> arg_peer(const PeerTask& task, u32 count) {
  using Cub = cub::DeviceReduce;
  const T* input = static_cast<const T*>(task.input);
  const bool highest = is_argmax(task);
#if CUB_VERSION >= 200800
  auto* result = static_cast<ArgResult<T>*>(task.output);
  const auto call = [=](void* scratch, size_t& bytes, cudaStream_t stream) {
    return highest ? Cub::ArgMax(scratch, bytes, input, &result->value, &result->index, count, stream)
                   : Cub::ArgMin(scratch, bytes, input, &result->value, &result->index, count, stream);
  };
  return Peer{"cub", call, count > 0};
#else  // The count is an int, and the result has another form than ours.
  if (count > u32{std::numeric_limits<int>::max()}) return std::nullopt;
  auto* result = static_cast<cub::KeyValuePair<int, T>*>(task.output);
  const auto call = [=](void* scratch, size_t& bytes, cudaStream_t stream) {
    return highest ? Cub::ArgMax(scratch, bytes, input, result, static_cast<int>(count), stream)
                   : Cub::ArgMin(scratch, bytes, input, result, static_cast<int>(count), stream);
  };
  return Peer{"cub", call, false};
#endif
}

template <class Input, class Functor, class Value>
cudaError_t fold(void* scratch, size_t& bytes, Input input, Value* output, u32 count, Functor functor,
                 Value first, cudaStream_t stream) {
#if CUB_VERSION >= 200400
  if constexpr (!std::is_pointer_v<Input>) {
    // A count. This call keeps CUB's vector loads, and 32 bits are enough.
    return cub::DeviceReduce::TransformReduce(scratch, bytes, input.base(), output, count, functor,
                                              IsNonZero{}, u32{}, stream);
  } else
#endif
  {
    return cub::DeviceReduce::Reduce(scratch, bytes, input, output, count, functor, first, stream);
  }
}

}  // namespace

// With 32-bit offsets, CUB's faster choice, and so up to 2^32 - 1 elements.
std::optional<Peer> cub_whole(const PeerTask& task) {
  if (!is_one_array(task.problem) || task.problem.columns > ~u32{0}) return std::nullopt;
  const auto count = static_cast<u32>(task.problem.columns);
  return with_type(task.type, [&](auto element) -> std::optional<Peer> {
    using T = decltype(element);
    if (is_arg(task)) return arg_peer<T>(task, count);
    return with_fold<T>(task, [&](auto input, auto functor, auto first) {
      return Peer{"cub", [=, output = static_cast<decltype(first)*>(task.output)](
                             void* scratch, size_t& bytes, cudaStream_t stream) {
                    return fold(scratch, bytes, input, output, count, functor, first, stream);
                  }};
    });
  });
}

}  // namespace redtune::harness
