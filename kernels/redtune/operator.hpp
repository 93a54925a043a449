// How kernels see an operator. An operator is a small copyable struct with
//
//   State identity() const;
//   State lift(T x) const;                    or lift(T x, i64 index)
//   State combine(State a, State b) const;    associative and commutative
//
// and any of these, for which this file has the defaults:
//
//   Result finish(State, u64 count) const;
//   State lift_pack(Pack<T, N>) const;        a packed fast path
//   State combine_warp(State) const;          a whole warp's states at once, for every lane
//   T neutral_after(T first) const;           an element that changes nothing once `first` is in
//   struct Running;                           a long serial fold of states
//   struct Accumulator<N>;                    a long serial fold of packs
//   static constexpr bool order_free;         any order of combining gives the same bits
//   static constexpr const char* name;        as it stands in a generated header
//
// One that works on many element types, as the built-in ones do, has a member template For<T> instead.
#pragma once

#include "redtune/operator_check.hpp"

namespace redtune {

template <class T, class Op>
REDTUNE_INLINE auto bind_to(const Op& op) {
  if constexpr (constexpr detail::Slip slip = detail::slip_in<Op, T>(); slip != detail::Slip::none) {
    return detail::Refused<Op, slip>{};
  } else if constexpr (has<probe::For, Op, T>) {
    return probe::For<Op, T>{};
  } else {
    return op;
  }
}

template <class Op, class T>
using Bound = decltype(bind_to<T>(value_of<Op>()));

template <class Op, class T>
REDTUNE_INLINE StateOf<Op> lift(const Op& op, T x, [[maybe_unused]] i64 index) {
  if constexpr (has<probe::IndexedLift, Op, T>) {
    return op.lift(x, index);
  } else {
    return op.lift(x);
  }
}

// Lifts elements [First, First + Count) and combines them as a balanced tree.
template <int First, int Count, class Op, class T, int N>
REDTUNE_INLINE StateOf<Op> lift_tree(const Op& op, const Pack<T, N>& pack, i64 index = 0, i64 step = 0) {
  if constexpr (Count == 1) {
    return lift(op, pack[First], index + First * step);
  } else {
    return op.combine(lift_tree<First, Count / 2>(op, pack, index, step),
                      lift_tree<First + Count / 2, Count - Count / 2>(op, pack, index, step));
  }
}

// Element i of the pack has the index `index + i * step`.
template <class Op, class T, int N>
REDTUNE_INLINE StateOf<Op> lift_pack(const Op& op, const Pack<T, N>& pack, [[maybe_unused]] i64 index,
                                     [[maybe_unused]] i64 step) {
  if constexpr (N > 1 && has<probe::LiftPack, Op, Pack<T, N>>) {
    return op.lift_pack(pack);
  } else {
    return lift_tree<0, N>(op, pack, index, step);
  }
}

template <class Op>
REDTUNE_INLINE auto finish(const Op& op, const StateOf<Op>& state, [[maybe_unused]] u64 count) {
  if constexpr (has<probe::Finish, Op>) {
    return op.finish(state, count);
  } else {
    return state;
  }
}

template <class Op>
using ResultOf = decltype(finish(value_of<Op>(), value_of<StateOf<Op>>(), 0));

template <class Op>
REDTUNE_INLINE constexpr bool is_order_free() {
  if constexpr (has<probe::OrderFree, Op>) {
    return Op::order_free;
  } else {
    return false;
  }
}

// A serial fold of states in one thread. An operator may bring its own, as a float sum does to compensate.
template <class Op, bool Own = has<probe::Running, Op>>
struct Running {
  StateOf<Op> total;

  REDTUNE_INLINE void start(const Op& op) { total = op.identity(); }
  REDTUNE_INLINE void add(const Op& op, const StateOf<Op>& state) { total = op.combine(total, state); }
  REDTUNE_INLINE StateOf<Op> state() const { return total; }
};

template <class Op>
struct Running<Op, true> : Op::Running {};

// A serial fold of packs in one thread, which must come in rising order of index. Without `Long` it takes a
// few dozen packs at most, and a float sum skips its compensation.
template <class Op, class T, int N, bool Long = true, bool Own = has<probe::Accumulator, Op>>
struct Accumulator {
  Running<Op, Long && has<probe::Running, Op>> running;

  REDTUNE_INLINE void start(const Op& op) { running.start(op); }
  REDTUNE_INLINE void add(const Op& op, const Pack<T, N>& pack, i64 index, i64 step) {
    running.add(op, lift_pack(op, pack, index, step));
  }
  REDTUNE_INLINE StateOf<Op> state(i64 /*step*/) const { return running.state(); }
};

template <class Op, class T, int N, bool Long>
struct Accumulator<Op, T, N, Long, true> : Op::template Accumulator<N> {
  using Own = typename Op::template Accumulator<N>;

  REDTUNE_INLINE void add(const Op& op, const Pack<T, N>& pack, [[maybe_unused]] i64 index,
                          [[maybe_unused]] i64 step) {
    if constexpr (!Long && has<probe::AddFirst, Own>) {
      Own::add_first(pack, N);  // Skips the bookkeeping of a long fold.
    } else {
      Own::add(op, pack, index, step);
    }
  }
};

// The accumulator's state, with the first `count` elements of one last pack. `count` is less than N.
template <class Op, class Accumulator, class T, int N>
REDTUNE_INLINE StateOf<Op> fold_last(const Op& op, Accumulator& accumulator, const Pack<T, N>& pack,
                                     u32 count, [[maybe_unused]] i64 index, i64 step) {
  if constexpr (has<probe::AddFirst, Accumulator>) {
    if (count > 0) accumulator.add_first(pack, count);
    return accumulator.state(step);
  } else if constexpr (has<probe::Neutral, Op, T>) {
    if (count > 0) accumulator.add(op, pack.padded(count, op.neutral_after(pack[0])), index, step);
    return accumulator.state(step);
  } else {
    StateOf<Op> state = accumulator.state(step);
    REDTUNE_UNROLL
    for (int i = 0; i < N - 1; ++i) {
      if (i < static_cast<int>(count)) state = op.combine(state, lift(op, pack[i], index + i * step));
    }
    return state;
  }
}

// The operator of the partials stage, whose elements are Op's states.
template <class Op>
struct OnStates {
  using State = StateOf<Op>;
  Op inner;

  struct Running : redtune::Running<Op> {
    using Base = redtune::Running<Op>;
    REDTUNE_INLINE void start(const OnStates& op) { Base::start(op.inner); }
    REDTUNE_INLINE void add(const OnStates& op, const State& state) { Base::add(op.inner, state); }
  };

  REDTUNE_INLINE State identity() const { return inner.identity(); }
  REDTUNE_INLINE State lift(const State& state) const { return state; }
  REDTUNE_INLINE State combine(const State& a, const State& b) const { return inner.combine(a, b); }
  REDTUNE_INLINE ResultOf<Op> finish(const State& state, u64 count) const {
    return redtune::finish(inner, state, count);
  }
};

}  // namespace redtune
