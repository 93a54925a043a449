// The operator that kernels apply to one chunk of host data.
#pragma once

#include "redtune/operator.hpp"

namespace redtune {

// Leaves `Op`'s states for the host to join and finish, and counts indices from the chunk's place in its
// outputs.
template <class Op, class T>
struct Unfinished : OnStates<Bound<Op, T>> {
  using Inner = Bound<Op, T>;
  using State = StateOf<Inner>;
  static constexpr bool order_free = is_order_free<Inner>();
  i64 first_index;

  template <int N>
  struct Accumulator {
    redtune::Accumulator<Inner, T, N> inner;

    REDTUNE_INLINE void start(const Unfinished& op) { inner.start(op.inner); }
    REDTUNE_INLINE void add(const Unfinished& op, const Pack<T, N>& pack, i64 index, i64 step) {
      inner.add(op.inner, pack, op.first_index + index, step);
    }
    REDTUNE_INLINE State state(i64 step) const { return inner.state(step); }
  };

  REDTUNE_INLINE State lift(T x, i64 index) const {
    return redtune::lift(this->inner, x, first_index + index);
  }
  REDTUNE_INLINE State finish(const State& state, u64 /*count*/) const { return state; }
};

}  // namespace redtune
