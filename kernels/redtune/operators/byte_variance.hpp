// The variance of 8-bit integers. Their sum and that of their squares are exact, so the textbook formula is
// safe.
#pragma once

#include "redtune/operators/packed.hpp"
#include "redtune/operators/quotients.hpp"

namespace redtune {

template <class T>
struct ByteVarOf {
  struct State {
    i64 sum;
    i64 squares;
  };
  static constexpr bool order_free = true;

  REDTUNE_INLINE State identity() const { return {0, 0}; }
  REDTUNE_INLINE State lift(T x) const { return {widen(x), static_cast<u32>(widen(x) * widen(x))}; }
  REDTUNE_INLINE State combine(State a, State b) const { return {a.sum + b.sum, a.squares + b.squares}; }
  REDTUNE_INLINE T neutral_after(T /*first*/) const { return 0; }

  template <int N>
  REDTUNE_INLINE State lift_pack(const Pack<T, N>& pack) const {
    return {packed_sum(pack), static_cast<u32>(packed_squares(pack))};
  }

  REDTUNE_INLINE double finish(State state, u64 count) const {
    const auto n = static_cast<double>(count);
    // With this many elements a double would round the sum of squares, so first shift them by the integer
    // nearest to the mean.
    if (REDTUNE_RARELY(count >> 37 != 0)) {
      const i64 centre =
          static_cast<int>(static_cast<double>(state.sum) * rough_reciprocal_of(n) + 128.5) - 128;
      const i64 rest = state.sum - centre * static_cast<i64>(count);
      state = {rest, state.squares - centre * (state.sum + rest)};
    }
    // The second fma recovers the rounding error of the square.
    const auto sum = static_cast<double>(state.sum);
    const double square = times(sum, sum);
    const double spread =
        plus(fused(n, static_cast<double>(state.squares), -square), fused(-sum, sum, square));
    return per_element<double>(greater(spread, 0.0), n * n);
  }
};

}  // namespace redtune
