// What a user's operator is checked against. These kernels use identity, lift, combine and finish alone, take
// the elements in order, and share nothing with the variants.
#pragma once

#include "redtune/args.hpp"
#include "redtune/operator.hpp"
#include "redtune/own/serial_args.hpp"
#include "redtune/own/type_codes.cuh"

namespace redtune::own {

template <class Op>
using Field = typename Op::Field;
template <class Op>
using Tolerance = decltype(Op::tolerance);

template <class Op>
REDTUNE_INLINE constexpr bool is_named([[maybe_unused]] const char* name) {
  if constexpr (has<probe::Name, Op>) {
    for (const char* own = Op::name; *own != 0 || *name != 0; ++own, ++name) {
      if (*own != *name) return false;
    }
  }
  return true;
}

template <class Op, class T>
REDTUNE_DEVICE void describe(const Op& op, Facts* facts) {
  using Typed = Bound<Op, T>;
  using Result = ResultOf<Typed>;
  static_assert(sizeof(Op) <= sizeof(Facts::op), "an operator may have 1024 bytes at most");
  memcpy(facts->op, &op, sizeof(Op));
  facts->state_bytes = sizeof(StateOf<Typed>);
  facts->result_bytes = sizeof(Result);
  facts->order_free = is_order_free<Typed>();
  facts->named = has<probe::Name, Op>;
  facts->field = redtune_own::code<Result>;
  if constexpr (has<Field, Typed>) {
    static_assert(redtune_own::code<Field<Typed>> < 12 && sizeof(Result) % sizeof(Field<Typed>) == 0,
                  "Field must be the type of the numbers that the result is made of");
    facts->field = redtune_own::code<Field<Typed>>;
  }
  facts->tolerance = -1;
  if constexpr (has<Tolerance, Typed>) facts->tolerance = Typed::tolerance;
}

// In runs, so that a long float sum does not stall.
template <class Op, class StateAt>
REDTUNE_DEVICE StateOf<Op> fold(const Op& op, u64 first, u64 end, StateAt state_at) {
  StateOf<Op> total = op.identity();
  while (first < end) {
    StateOf<Op> run = op.identity();
    for (const u64 stop = lesser(end, first + 128); first < stop; ++first)
      run = op.combine(run, state_at(first));
    total = op.combine(total, run);
  }
  return total;
}

REDTUNE_DEVICE u64 thread_number() { return u64{blockIdx.x} * blockDim.x + threadIdx.x; }

REDTUNE_DEVICE i64 start_of(const Walk& walk, u64 output) {
  if (walk.offset_bytes == 0) return walk.kept.offset_of(output);
  return walk.offset_bytes == 4 ? i64{static_cast<const u32*>(walk.offsets)[output]}
                                : static_cast<const i64*>(walk.offsets)[output];
}

REDTUNE_DEVICE u64 length_of(const Walk& walk, u64 output) {
  if (walk.offset_bytes == 0) return walk.reduced.size();
  return static_cast<u64>(start_of(walk, output + 1) - start_of(walk, output));
}

// A thread for each part of each output.
template <class Op, class T>
__global__ void fold_parts(Walk walk, Op unbound) {
  const auto op = bind_to<T>(unbound);
  const u64 output = thread_number() / walk.parts;
  if (output >= walk.outputs) return;
  const T* elements = static_cast<const T*>(walk.input) + start_of(walk, output);
  const u64 length = length_of(walk, output);
  const u64 share = divide_up(length, walk.parts);
  const u64 first = thread_number() % walk.parts * share;
  static_cast<StateOf<Bound<Op, T>>*>(walk.states)[thread_number()] =
      fold(op, first, lesser(length, first + share),
           [&](u64 i) { return lift(op, elements[walk.reduced.offset_of(i)], static_cast<i64>(i)); });
}

// A thread for each output.
template <class Op, class T>
__global__ void fold_states(Walk walk, Op unbound) {
  const auto op = bind_to<T>(unbound);
  const u64 output = thread_number();
  if (output >= walk.outputs) return;
  const auto* states = static_cast<const StateOf<Bound<Op, T>>*>(walk.states) + output * walk.parts;
  static_cast<ResultOf<Bound<Op, T>>*>(walk.results)[output] =
      finish(op, fold(op, 0, walk.parts, [&](u64 i) { return states[i]; }), length_of(walk, output));
}

// A thread for each sample, which is two packs. Writes both sides of each law.
template <class Op, class T>
__global__ void try_laws(Walk walk, Op unbound) {
  constexpr int count = pack_elements(sizeof(T));
  const auto op = bind_to<T>(unbound);
  if (thread_number() >= walk.outputs) return;
  const T* x = static_cast<const T*>(walk.input) + thread_number() * 2 * count;
  auto* result = static_cast<ResultOf<Bound<Op, T>>*>(walk.results) + thread_number() * 2 * law_count;
  const auto state_at = [&](u64 i) { return lift(op, x[i], static_cast<i64>(i)); };
  const auto equate = [&](const auto& left, const auto& right, u64 elements) {
    *result++ = finish(op, left, elements);
    *result++ = finish(op, right, elements);
  };
  const auto none = op.identity();
  const auto a = state_at(0);
  const auto b = state_at(1);
  const auto c = state_at(2);
  equate(op.combine(none, a), a, 1);
  equate(op.combine(a, b), op.combine(b, a), 2);
  equate(op.combine(op.combine(a, b), c), op.combine(a, op.combine(b, c)), 3);
  equate(op.combine(a, op.combine(none, none)), a, 1);
  equate(lift_pack(op, *reinterpret_cast<const Pack<T, count>*>(x), 0, 1), fold(op, 0, count, state_at),
         count);
}

}  // namespace redtune::own
