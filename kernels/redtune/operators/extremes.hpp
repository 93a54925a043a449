// min, max, minmax, argmin and argmax.
#pragma once

#include "redtune/operator.hpp"
#include "redtune/operators/packed.hpp"

namespace redtune {

template <class T>
struct MinMaxResult {
  T min;
  T max;
};

template <class T>
struct ArgResult {
  T value;
  i64 index;  // -1 for an empty input.
};

template <class T, bool Highest>
struct ExtremeOf {
  using State = Wide<T>;
  static constexpr bool order_free = !is_float<T>;  // Which zero or which NaN is kept depends on the order.

  REDTUNE_INLINE State identity() const { return extreme_of<T, !Highest>(); }
  REDTUNE_INLINE State lift(T x) const { return widen(x); }
  REDTUNE_INLINE T neutral_after(T first) const { return first; }
  REDTUNE_INLINE State combine(State a, State b) const { return pick<Highest>(a, b); }
  REDTUNE_INLINE T finish(State state, u64 /*count*/) const { return narrow<T>(state); }

  template <int N>
  REDTUNE_INLINE State lift_pack(const Pack<T, N>& pack) const {
    if constexpr (Pack<T, N>::packed) {
      return packed_pick<Highest>(pack);
    } else {
      return lift_tree<0, N>(*this, pack);
    }
  }
};

template <class T>
struct MinMaxOf {
  using State = MinMaxResult<Wide<T>>;
  using Low = ExtremeOf<T, false>;
  using High = ExtremeOf<T, true>;
  static constexpr bool order_free = Low::order_free;

  REDTUNE_INLINE State identity() const { return {Low{}.identity(), High{}.identity()}; }
  REDTUNE_INLINE State lift(T x) const { return {widen(x), widen(x)}; }
  REDTUNE_INLINE T neutral_after(T first) const { return first; }
  REDTUNE_INLINE State combine(State a, State b) const {
    return {pick<false>(a.min, b.min), pick<true>(a.max, b.max)};
  }
  REDTUNE_INLINE MinMaxResult<T> finish(State state, u64 /*count*/) const {
    return {narrow<T>(state.min), narrow<T>(state.max)};
  }

  template <int N>
  REDTUNE_INLINE State lift_pack(const Pack<T, N>& pack) const {
    return {Low{}.lift_pack(pack), High{}.lift_pack(pack)};
  }
};

template <class T, bool Highest>
struct ArgExtremeOf {
  // The index is kept in halves, so that the state has no padding for a shuffle or a slot to carry.
  struct State {
    Wide<T> value;
    u32 low;
    u32 high;

    REDTUNE_INLINE u64 index() const { return u64{high} << 32 | low; }
    REDTUNE_INLINE bool empty() const { return static_cast<int>(high) < 0; }
  };
  static constexpr bool order_free = true;

  static REDTUNE_INLINE State at(Wide<T> value, u64 index) {
    return {value, static_cast<u32>(index), static_cast<u32>(index >> 32)};
  }

  // NaN beats every number, and no other NaN.
  static REDTUNE_INLINE bool beats(Wide<T> a, Wide<T> b) {
    return !(Highest ? is_at_most(a, b) : is_at_most(b, a)) && !is_nan(b);
  }

  // The accumulator for wide elements, which compares them one by one: keeping a pack would take too many
  // registers.
  template <int N>
  struct BestElement {
    State best;

    REDTUNE_INLINE void start(const ArgExtremeOf& op) { best = op.identity(); }
    REDTUNE_INLINE void add(const ArgExtremeOf& /*op*/, const Pack<T, N>& pack, i64 index, i64 step) {
      int place = best.empty() ? 0 : N;
      REDTUNE_UNROLL
      for (int i = 0; i < N; ++i) {
        const bool wins = beats(widen(pack[i]), best.value);
        best.value = wins ? widen(pack[i]) : best.value;
        place = wins ? i : place;
      }
      if (place < N) best = at(best.value, index + place * step);
    }
    REDTUNE_INLINE State state(i64 /*step*/) const { return best; }
  };

  // The accumulator for narrow elements. It keeps the best pack, and looks for the element inside it only at
  // the end.
  template <int N>
  struct BestPack {
    Pack<T, N> best_pack;
    State best;

    REDTUNE_INLINE void start(const ArgExtremeOf& op) {
      best_pack = {};
      best = op.identity();
    }
    REDTUNE_INLINE void add(const ArgExtremeOf& /*op*/, const Pack<T, N>& pack, i64 index, i64 /*step*/) {
      const Wide<T> value = ExtremeOf<T, Highest>{}.lift_pack(pack);
      if (beats(value, best.value) || best.empty()) {
        best_pack = pack;
        best = at(value, index);
      }
    }
    REDTUNE_INLINE State state(i64 step) const {
      // The element's own value, since the pack's extreme may be the other zero.
      Wide<T> value = best.value;
      int place = 0;
      REDTUNE_UNROLL
      for (int i = N - 1; i >= 0; --i) {
        const Wide<T> x = widen(best_pack[i]);
        if (is_equal(x, best.value) || is_nan(x)) {
          if constexpr (is_float<T>) value = x;
          place = i;
        }
      }
      return best.empty() ? best : at(value, best.index() + place * step);
    }
  };

  template <int N>
  using Accumulator = Either<Pack<T, N>::packed, BestPack<N>, BestElement<N>>;

  REDTUNE_INLINE State identity() const { return at(extreme_of<T, !Highest>(), ~u64{0}); }
  REDTUNE_INLINE State lift(T x, i64 index) const { return at(widen(x), index); }
  REDTUNE_INLINE T neutral_after(T first) const { return first; }

  // The identity's index is the highest, and loses every tie.
  REDTUNE_INLINE State combine(State a, State b) const {
    const bool earlier = b.index() < a.index();
    const bool better = beats(b.value, a.value);
    const bool worse = beats(a.value, b.value);
    const bool wins = better || (earlier && !worse);
    return {wins ? b.value : a.value, wins ? b.low : a.low, wins ? b.high : a.high};  // Without a branch.
  }

#if __CUDA_ARCH__ >= 800
  // Combines a warp by a few hardware reductions, in place of five rounds of shuffles and a long comparison.
  REDTUNE_DEVICE State combine_warp(State state) const {
    using Key = BitsOf<Wide<T>>;
    constexpr u32 all = ~0U;
    constexpr Key sign = Key{1} << (8 * sizeof(Key) - 1);
    // An unsigned key that is lowest for the best value. Adding zero makes -0 into +0.
    Key key = bit_cast<Key>(plus(state.value, Wide<T>{0}));
    if constexpr (is_float<T>) {
      key = (key & sign) != 0 ? ~key : key | sign;
    } else if constexpr (is_signed<Wide<T>>) {
      key ^= sign;
    }
    key = is_nan(state.value) ? 0 : Highest ? ~key : key;
    bool wins = true;
    const auto keep_lowest = [&wins](u32 word) {
      wins = __reduce_min_sync(all, wins ? word : all) == word && wins;
    };
    if constexpr (sizeof(Key) == 8) keep_lowest(static_cast<u32>(key >> 32));
    keep_lowest(static_cast<u32>(key));
    u32 winners = __ballot_sync(all, wins);
    if ((winners & (winners - 1)) != 0) {
      keep_lowest(state.high);
      keep_lowest(state.low);
      winners = __ballot_sync(all, wins);
    }
    const int winner = 31 - __clz(static_cast<int>(winners));
    return {__shfl_sync(all, state.value, winner), __shfl_sync(all, state.low, winner),
            __shfl_sync(all, state.high, winner)};
  }
#endif

  REDTUNE_INLINE ArgResult<T> finish(State state, u64 /*count*/) const {
    return {narrow<T>(state.value), static_cast<i64>(state.index())};
  }
};

}  // namespace redtune
