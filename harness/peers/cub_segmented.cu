#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_segmented_reduce.cuh>
#include <limits>

#include "harness/gpu/testbed/fill.hpp"
#include "harness/peers/folds.cuh"

namespace redtune::harness {
namespace {

// Where segment i begins or ends. A row's is computed, which spares CUB a load.
struct Bound {
  const int* offsets;
  int stride;  // Between offsets, in ints; or between rows.
  int shift;

  __host__ __device__ int operator()(int i) const {
    return offsets != nullptr ? offsets[(i64{i} + shift) * stride] : i * stride + shift;
  }
};

bool fits_int(const Problem& problem) {
  return greater(extent_of(problem), problem.rows) <= std::numeric_limits<int>::max();
}

}  // namespace

// With 32-bit offsets, as its arg-reductions need.
std::optional<Peer> cub_segmented(const PeerTask& task) {
  const Problem& problem = task.problem;
  const bool ragged = problem.layout == Layout::segments;
  if ((!ragged && problem.layout != Layout::rows) || !fits_int(problem)) return std::nullopt;
  const auto bound = [&](int shift) {
    const auto stride = static_cast<int>(ragged ? problem.offset_bytes / 4 : problem.pitch);
    return thrust::make_transform_iterator(
        thrust::counting_iterator<int>(0),
        Bound{ragged ? static_cast<const int*>(task.offsets) : nullptr, stride, shift});
  };
  const auto begins = bound(0);
  const auto ends = bound(ragged ? 1 : static_cast<int>(problem.columns));
  const auto count = static_cast<int>(problem.rows);
  using Cub = cub::DeviceSegmentedReduce;
  return with_type(task.type, [&](auto element) -> std::optional<Peer> {
    using T = decltype(element);
    if (is_arg(task)) {
      const T* input = static_cast<const T*>(task.input);
      auto* output = static_cast<cub::KeyValuePair<int, T>*>(task.output);
      const auto call = [=, highest = is_argmax(task)](void* scratch, size_t& bytes, cudaStream_t stream) {
        return highest ? Cub::ArgMax(scratch, bytes, input, output, count, begins, ends, stream)
                       : Cub::ArgMin(scratch, bytes, input, output, count, begins, ends, stream);
      };
      return Peer{"cub", call, false};
    }
    return with_fold<T>(task, [&](auto input, auto functor, auto first) {
      return Peer{"cub", [=, output = static_cast<decltype(first)*>(task.output)](
                             void* scratch, size_t& bytes, cudaStream_t stream) {
                    return Cub::Reduce(scratch, bytes, input, output, count, begins, ends, functor, first,
                                       stream);
                  }};
    });
  });
}

// Since CCCL 3.1.
std::optional<Peer> cub_equal_length([[maybe_unused]] const PeerTask& task) {
#if CUB_VERSION >= 300100
  const Problem& problem = task.problem;
  if (problem.layout != Layout::rows || problem.pitch != problem.columns || !fits_int(problem))
    return std::nullopt;
  const auto count = static_cast<i64>(problem.rows);
  const auto length = static_cast<int>(problem.columns);
  using Cub = cub::DeviceSegmentedReduce;
  return with_type(task.type, [&](auto element) -> std::optional<Peer> {
    using T = decltype(element);
    if (is_arg(task)) {
      const T* input = static_cast<const T*>(task.input);
      auto* output = static_cast<cuda::std::pair<int, T>*>(task.output);
      const auto call = [=, highest = is_argmax(task)](void* scratch, size_t& bytes, cudaStream_t stream) {
        return highest ? Cub::ArgMax(scratch, bytes, input, output, count, length, stream)
                       : Cub::ArgMin(scratch, bytes, input, output, count, length, stream);
      };
      return Peer{"cub_equal_length", call, false};
    }
    return with_fold<T>(task, [&](auto input, auto functor, auto first) {
      return Peer{"cub_equal_length", [=, output = static_cast<decltype(first)*>(task.output)](
                                          void* scratch, size_t& bytes, cudaStream_t stream) {
                    return Cub::Reduce(scratch, bytes, input, output, count, length, functor, first, stream);
                  }};
    });
  });
#else
  return std::nullopt;
#endif
}

}  // namespace redtune::harness
