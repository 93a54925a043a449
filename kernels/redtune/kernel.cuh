// The one kernel template. nvcc compiles it for the library and NVRTC for the tuner, from these same headers;
// a row of variants.hpp chooses its pieces, and plan.hpp its launch.
//
// To learn how it works, start with operator.hpp, which says what a *state* is, and layouts/spans.cuh, which
// reduces a whole array. The rows of variants.hpp run from the naive tree to the fastest kernels.
#pragma once

#include "redtune/layouts/columns.cuh"
#include "redtune/layouts/columns_alone.cuh"
#include "redtune/layouts/rows.cuh"
#include "redtune/layouts/segments.cuh"
#include "redtune/layouts/spans.cuh"
#include "redtune/layouts/tensor.cuh"
#include "redtune/operators.hpp"

namespace redtune {
namespace detail {

// Makes a member without __device__ a compile error; it is instantiated but never called. Reached only
// through a __host__ __device__ function, such a member would get a warning, and the kernel would do nothing.
template <class T, class Op>
REDTUNE_DEVICE void require_device_members(const Op& op, T x, const WidestPack<T>& pack) {
  if constexpr (has<probe::IndexedLift, Op, T>) {
    static_cast<void>(op.lift(x, i64{}));
  } else {
    static_cast<void>(op.lift(x));
  }
  if constexpr (has<probe::LiftPack, Op, WidestPack<T>>) static_cast<void>(op.lift_pack(pack));
  const StateOf<Op> state = op.combine(op.identity(), op.identity());
  if constexpr (has<probe::Finish, Op>) static_cast<void>(op.finish(state, u64{}));
  static_cast<void>(state);
}

// A struct, so that the condition stays out of a kernel's mangled name.
template <Variant V>
struct ArgsFor : Choose<reads_tensors(variant_row<V>.load), TensorArgs, Args> {};
template <Variant V>
using ArgsOf = typename ArgsFor<V>::Type;

template <Variant V, Stage S, class T, class Op>
REDTUNE_DEVICE void run_variant(const ArgsOf<V>& args, const Op& op, Block block) {
  static_cast<void>(&require_device_members<T, Op>);
  constexpr Load load = variant_row<V>.load;
  constexpr int unroll = variant_row<V>.unroll;
  constexpr Combine combine = variant_row<V>.combine;
  if constexpr (S == Stage::partials) {
    constexpr Load simple = load == Load::element ? load : Load::strided;
    reduce_span<simple, 4, combine, Finish::relaunch, StateOf<Op>>(args, OnStates<Op>{op}, block);
  } else if constexpr (load == Load::row_lanes || load == Load::segment_lanes) {
    reduce_rows<load == Load::segment_lanes, pack_elements(sizeof(T)), unroll, T>(args, op, block);
  } else if constexpr (load == Load::row_scalars || load == Load::segment_scalars) {
    reduce_rows<load == Load::segment_scalars, 1, unroll, T>(args, op, block);
  } else if constexpr (load == Load::row_tile) {
    reduce_staged_rows<T>(args, op, block);
  } else if constexpr (load == Load::column_vector || load == Load::column_unaligned) {
    reduce_columns<load, unroll, T>(args, op, block);
  } else if constexpr (load == Load::column_alone) {
    reduce_columns_alone<unroll, T>(args, op, block);
  } else if constexpr (load == Load::segment_words || load == Load::segment_vectors) {
    reduce_segments<load == Load::segment_vectors, T>(args, op, block);
  } else if constexpr (reads_tensors(load)) {
    reduce_tensor<load, unroll, T>(args, op, block);
  } else {
    reduce_span<load, unroll, combine, variant_row<V>.finish, T>(args, op, block);
  }
}

// The launch bound: 1024 threads limits the compiler to 64 registers, and 0 is no bound. The segments kernel
// needs many resident blocks to overlap its copies with its arithmetic. With a wider state, the limit costs
// more than it gains.
template <Variant V, class Op, class T>
inline constexpr int bounding_threads =
    (variant_row<V>.load == Load::segment_words || variant_row<V>.load == Load::segment_vectors) &&
            sizeof(StateOf<Op>) <= (sizeof(T) < 8 ? 32 : 16)
        ? 1024
        : 0;

}  // namespace detail

template <Variant V, Stage S, class Op, class T>
__global__ void __launch_bounds__((detail::bounding_threads<V, Bound<Op, T>, T>))
    reduce_kernel(detail::ArgsOf<V> args, Op op) {
  const detail::Block block = detail::this_block();
  static_assert(is_power_of_two(sizeof(T)) && sizeof(T) <= 8 && alignof(T) == sizeof(T),
                "an element must have 1, 2, 4 or 8 bytes, and be aligned to its size");
  detail::run_variant<V, S, T>(args, bind_to<T>(op), block);
}

}  // namespace redtune
