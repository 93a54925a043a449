// Finds out which optional members an operator has, by trying to use them.
#pragma once

#include "redtune/elements.hpp"

namespace redtune {

template <class T>
__host__ __device__ T value_of();  // As std::declval, which NVRTC lacks.

template <class...>
using Void = void;

template <template <class...> class Probe, class Enable, class... Types>
inline constexpr bool detected = false;
template <template <class...> class Probe, class... Types>
inline constexpr bool detected<Probe, Void<Probe<Types...>>, Types...> = true;

template <template <class...> class Probe, class... Types>
inline constexpr bool has = detected<Probe, void, Types...>;

template <class Op>
using StateOf = decltype(value_of<const Op&>().identity());

namespace probe {
template <class Op, class T>
using For = typename Op::template For<T>;
template <class Op, class T>
using IndexedLift = decltype(value_of<const Op&>().lift(value_of<T>(), i64{}));
template <class Op, class P>
using LiftPack = decltype(value_of<const Op&>().lift_pack(value_of<P>()));
template <class Op>
using Finish = decltype(value_of<const Op&>().finish(value_of<StateOf<Op>>(), u64{}));
template <class Op>
using Running = typename Op::Running;
template <class Op>
using Accumulator = typename Op::template Accumulator<1>;
template <class Op>
using CombineWarp = decltype(value_of<const Op&>().combine_warp(value_of<StateOf<Op>>()));
template <class Op, class T>
using Neutral = decltype(value_of<const Op&>().neutral_after(value_of<T>()));
template <class Accumulator>
using AddFirst = decltype(&Accumulator::add_first);
template <class Accumulator>
using AddSome = decltype(&Accumulator::add_some);
template <class Op>
using Addend = typename Op::Addend;
template <class Op>
using OrderFree = decltype(Op::order_free);
template <class Op>
using Name = decltype(Op::name);
}  // namespace probe

}  // namespace redtune
