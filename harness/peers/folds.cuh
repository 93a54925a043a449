// Our operators as the libraries' users write them: an input iterator, a functor and a first value.
#pragma once

#include <thrust/iterator/transform_iterator.h>

#include <cub/thread/thread_operators.cuh>
#include <cub/version.cuh>
#include <cuda/functional>
#include <cuda/std/functional>

#include "harness/operator_table.hpp"
#include "harness/peers/peers.hpp"
#include "runtime/dispatch.hpp"

namespace redtune::harness {

// The functors that each version's CUB recognises.
#if CUB_VERSION >= 200800
using Minimum = cuda::minimum<>;
using Maximum = cuda::maximum<>;
#else
using Minimum = cub::Min;
using Maximum = cub::Max;
#endif

struct IsNonZero {
  template <class T>
  __host__ __device__ u32 operator()(T x) const {
    return widen(x) != 0 ? 1 : 0;
  }
};

inline PeerCall call_of(const PeerTask& task) { return operator_row(task.op).peer; }

// Calls visit(input, functor, first) if the task's operator is such a fold, and returns what that does.
template <class T, class Visit>
std::optional<Peer> with_fold(const PeerTask& task, Visit visit) {
  const T* input = static_cast<const T*>(task.input);
  const PeerCall call = call_of(task);
  if (call == PeerCall::min) return visit(input, Minimum{}, narrow<T>(extreme_of<T, true>()));
  if (call == PeerCall::max) return visit(input, Maximum{}, narrow<T>(extreme_of<T, false>()));
  if (call == PeerCall::count)
    return visit(thrust::make_transform_iterator(input, IsNonZero{}), cuda::std::plus<>{}, u64{});
  if (call != PeerCall::sum && call != PeerCall::unchecked_sum) return std::nullopt;
  Peer peer = visit(input, cuda::std::plus<Total<T>>{}, Total<T>{});
  peer.checked = call == PeerCall::sum;
  return peer;
}

inline bool is_argmax(const PeerTask& task) { return call_of(task) == PeerCall::argmax; }
inline bool is_arg(const PeerTask& task) { return call_of(task) == PeerCall::argmin || is_argmax(task); }

inline bool is_one_array(const Problem& problem) {
  return problem.layout == Layout::whole && problem.rows <= 1;
}

}  // namespace redtune::harness
