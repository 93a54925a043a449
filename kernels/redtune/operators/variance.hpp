// The variance, in one pass.
#pragma once

#include "redtune/operator.hpp"
#include "redtune/operators/packed.hpp"
#include "redtune/operators/pivot_sums.hpp"

namespace redtune {

// Only the squares of f64 elements can overflow. Once an output has a huge element, all of it is shrunk by a
// power of two, and whatever then underflows is too small to show. A shrunk state has a negative count.
template <class T>
struct PivotVarOf {
  using Pivot = Either<sizeof(T) == 8, T, double>;
  using Sums = PivotSums<Pivot>;
  static constexpr bool in_float = is_same<Real<T>, float>;  // Then the doubles have bits to spare.
  using State = Either<in_float, Moments, Sums>;
  static constexpr bool may_shrink = is_same<T, double>;
  static constexpr double shrink_factor = 0x1p-544;

  static REDTUNE_INLINE Pivot pivot_of(T x) {
    if constexpr (sizeof(T) == 8) {
      return x;
    } else {
      return to_double(x);
    }
  }

  // 2^480 or more, or not finite. As a float, a double's high word compares in one cheap instruction.
  static REDTUNE_INLINE bool is_huge(T x) {
    if constexpr (may_shrink) {
      return !is_below(fabsf(bit_cast<float>(static_cast<u32>(bit_cast<u64>(x) >> 32))), 0x1.ep60F);
    } else {
      return false;
    }
  }

  template <class S>
  static REDTUNE_INLINE bool is_shrunk(const S& sums) {
    return may_shrink && bit_cast<i64>(sums.count) < 0;
  }

  static REDTUNE_INLINE double shrunk_twice(double x) {
    return times(times(x, shrink_factor), shrink_factor);
  }

  template <class S>
  static REDTUNE_INLINE S shrunk(const S& sums) {
    if constexpr (may_shrink) {
      if (!is_shrunk(sums)) {
        return {bit_cast<double>(opaque(bit_cast<u64>(sums.count)) | u64{1} << 63),
                times(sums.pivot, shrink_factor), times(sums.distances, shrink_factor),
                shrunk_twice(sums.squares)};
      }
    }
    return sums;
  }

  template <class S>
  static REDTUNE_INLINE S joined(S a, S b) {
    if (REDTUNE_RARELY(is_shrunk(a) != is_shrunk(b))) {
      a = shrunk(a);
      b = shrunk(b);
    }
    return a.joined(b);
  }

  template <int N>
  struct Accumulator {
    Sums sums;       // In place of a count it has the scale of the elements, negated once that is not 1.
    double settled;  // The squares from before the pivot last moved, kept apart so that rounding stays small.
    u64 count;

    REDTUNE_INLINE void start(const PivotVarOf& /*op*/) { *this = {{1, 0, 0, 0}, 0, 0}; }

    REDTUNE_INLINE void add_first(const Pack<T, N>& pack, u32 elements) {
      if (count == 0) sums.pivot = pivot_of(pack[0]);
      bool huge = false;
      REDTUNE_UNROLL
      for (u32 i = 0; i < N; ++i) huge = huge || (i < elements && is_huge(pack[i]));
      if (REDTUNE_RARELY(huge && !is_shrunk(sums))) {
        sums = shrunk(sums);
        sums.count = -shrink_factor;
        settled = shrunk_twice(settled);
      }
      REDTUNE_UNROLL
      for (u32 i = 0; i < N; ++i) {
        Pivot x = pivot_of(pack[i]);
        if constexpr (may_shrink) x = times(x, fabs(sums.count));
        const double distance = i < elements ? difference(x, sums.pivot) : 0;
        sums.distances += distance;
        sums.squares += distance * distance;
      }
      count += elements;
    }

    REDTUNE_INLINE void add(const PivotVarOf& /*op*/, const Pack<T, N>& pack, i64 /*index*/, i64 /*step*/) {
      add_first(pack, N);
      if (in_float ? count % 4096 == 0 : count % 256 == 32) {
        const Sums now{static_cast<double>(count), sums.pivot, sums.distances, sums.squares};
        const Sums centred = now.moved_to(now.centre());
        settled += centred.squares;
        sums = {sums.count, centred.pivot, centred.distances, 0};
      }
    }

    REDTUNE_INLINE State state(i64 /*step*/) const {
      const auto n = static_cast<double>(count);
      return State::of({is_shrunk(sums) ? -n : n, sums.pivot, sums.distances, settled + sums.squares});
    }
  };

  struct Running {
    Sums sums;
    double settled;
    u32 adds;

    REDTUNE_INLINE void start(const PivotVarOf& /*op*/) { *this = {}; }
    REDTUNE_INLINE void add(const PivotVarOf& /*op*/, const State& more) {
      if (REDTUNE_RARELY(is_shrunk(more) && !is_shrunk(sums))) settled = shrunk_twice(settled);
      sums = joined(sums, more.sums());
      if (!in_float && ++adds % 256 == 0) {
        settled = plus(settled, sums.squares);
        sums.squares = 0;
      }
    }
    REDTUNE_INLINE State state() const {
      return State::of(
          {sums.count, sums.pivot, sums.distances, in_float ? sums.squares : plus(settled, sums.squares)});
    }
  };

  REDTUNE_INLINE State identity() const { return {}; }

  REDTUNE_INLINE State lift(T x) const {
    const Pivot pivot = pivot_of(x);
    const double squares = is_float<T> ? times(static_cast<double>(pivot), 0.0) : 0;  // NaN for an infinity.
    if constexpr (in_float) {
      return {1, pivot, squares};
    } else {
      return is_huge(x) ? shrunk(Sums{1, pivot, 0, squares}) : Sums{1, pivot, 0, squares};
    }
  }

  REDTUNE_INLINE State combine(const State& a, const State& b) const { return joined(a, b); }

#if __CUDA_ARCH__ >= 800
  // Three plain sums, in place of five joins in a row. The pivot is the centre of the lane with the most
  // elements, so it costs five bits at most.
  REDTUNE_DEVICE State combine_warp(const State& state) const {
    Sums own = state.sums();
    constexpr u32 all = ~0U;
    if (may_shrink && REDTUNE_RARELY(__any_sync(all, is_shrunk(own) ? 1 : 0))) own = shrunk(own);
    const auto size = static_cast<u32>(__double2hiint(own.count));
    const int fullest = __ffs(static_cast<int>(__ballot_sync(all, size == __reduce_max_sync(all, size)))) - 1;
    own = own.moved_to(__shfl_sync(all, in_float ? own.pivot : own.centre(), fullest));
    add_across_warp(own.count, own.distances, own.squares);
    return State::of(own);
  }
#endif

  // Rounding among denormal squares can leave their sum just below zero.
  REDTUNE_INLINE Real<T> finish(const State& state, u64 count) const {
    const Sums sums = state.sums();
    const auto n = static_cast<double>(count);
    const double deviation =
        in_float ? sums.squares : minus(sums.squares, times(sums.distances, share_of(n)) * sums.distances);
    const double factor = is_shrunk(sums) ? 1 / shrink_factor : 1;
    const auto variance = per_element<Real<T>>(fabs(deviation), n, factor);
    if constexpr (may_shrink) {
      return times(variance, factor);
    } else {
      return variance;
    }
  }
};

// The sum of bytes and that of their squares are exact, so the textbook formula is safe.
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
    // A double would round so many squares, so take them from the integer nearest to the mean.
    if (REDTUNE_RARELY(count >> 37 != 0)) {
      const i64 centre = static_cast<int>(static_cast<double>(state.sum) * rough_share_of(n) + 128.5) - 128;
      const i64 rest = state.sum - centre * static_cast<i64>(count);
      state = {rest, state.squares - centre * (state.sum + rest)};
    }
    // The second fma gives back what rounding took from the square.
    const auto sum = static_cast<double>(state.sum);
    const double square = times(sum, sum);
    const double spread =
        plus(fused(n, static_cast<double>(state.squares), -square), fused(-sum, sum, square));
    return per_element<double>(greater(spread, 0.0), n * n);
  }
};

template <class T>
using VarOf = Either<sizeof(T) == 1, ByteVarOf<T>, PivotVarOf<T>>;

}  // namespace redtune
