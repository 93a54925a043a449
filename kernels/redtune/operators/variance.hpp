// The variance, in one pass.
#pragma once

#include "redtune/operator.hpp"
#include "redtune/operators/byte_variance.hpp"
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

  // The pivot starts as the first element, and moves to the mean at checkpoints along the way.
  template <int N>
  struct Accumulator {
    Sums sums;  // Its `count` is not needed here, and stores scale(), negated once the sums are shrunk.
    double earlier_squares;  // From before the last checkpoint, kept apart so that rounding stays small.
    double checkpoint;       // The count of elements at the next checkpoint.
    int left;                // Elements still to add before it.

    // What each element is multiplied by: 1 or shrink_factor.
    REDTUNE_INLINE double scale() const { return fabs(sums.count); }

    REDTUNE_INLINE void start(const PivotVarOf& /*op*/) { *this = {{1, 0, 0, 0}, 0, 0, 0}; }

    // Adds the first `elements` of a pack, with no checkpoint: for a short fold, or the end of a long one.
    REDTUNE_INLINE void add_first(const Pack<T, N>& pack, u32 elements) {
      if (checkpoint == 0 && left == 0) sums.pivot = pivot_of(pack[0]);
      if (REDTUNE_RARELY(has_huge(pack, elements))) shrink();
      accumulate(pack, elements);
    }

    REDTUNE_INLINE void add(const PivotVarOf& /*op*/, const Pack<T, N>& pack, i64 /*index*/, i64 /*step*/) {
      add_some(pack, N);
    }

    REDTUNE_INLINE void add_some(const Pack<T, N>& pack, u32 elements) {
      const bool huge = has_huge(pack, elements);
      if (REDTUNE_RARELY(left <= 0 || huge)) {
        if (left <= 0) pass_checkpoint(pack[0]);
        if (huge) shrink();
      }
      accumulate(pack, elements);
    }

    REDTUNE_INLINE State state(i64 /*step*/) const {
      const double count = checkpoint + -left;
      return State::of(
          {is_shrunk(sums) ? -count : count, sums.pivot, sums.distances, earlier_squares + sums.squares});
    }

    static REDTUNE_INLINE bool has_huge(const Pack<T, N>& pack, u32 elements) {
      bool huge = false;
      REDTUNE_UNROLL
      for (u32 i = 0; i < N; ++i) huge |= i < elements && is_huge(pack[i]);
      return huge;
    }

    REDTUNE_INLINE void shrink() {
      if (is_shrunk(sums)) return;
      sums = shrunk(sums);
      sums.count = -shrink_factor;
      earlier_squares = shrunk_twice(earlier_squares);
    }

    REDTUNE_INLINE void pass_checkpoint(T next) {
      if (checkpoint == 0) {
        sums.pivot = pivot_of(next);
        left = in_float ? 4096 : 32;
      } else {
        checkpoint += -left;
        const Sums now{checkpoint, sums.pivot, sums.distances, sums.squares};
        const Sums centred = now.moved_to(now.centre());
        earlier_squares += centred.squares;
        sums = {sums.count, centred.pivot, centred.distances, 0};
        left = in_float ? 4096 : 256;
      }
      checkpoint += left;
    }

    REDTUNE_INLINE void accumulate(const Pack<T, N>& pack, u32 elements) {
      REDTUNE_UNROLL
      for (u32 i = 0; i < N; ++i) {
        Pivot x = pivot_of(pack[i]);
        if constexpr (may_shrink) x = times(x, scale());
        const double distance = i < elements ? difference(x, sums.pivot) : 0;
        sums.distances += distance;
        sums.squares += distance * distance;
      }
      left -= static_cast<int>(elements);
    }
  };

  struct Running {
    Sums sums;
    double earlier_squares;
    u32 adds;

    REDTUNE_INLINE void start(const PivotVarOf& /*op*/) { *this = {}; }
    REDTUNE_INLINE void add(const PivotVarOf& /*op*/, const State& more) {
      if (REDTUNE_RARELY(is_shrunk(more) && !is_shrunk(sums)))
        earlier_squares = shrunk_twice(earlier_squares);
      sums = joined(sums, more.sums());
      if (!in_float && ++adds % 256 == 0) {
        earlier_squares = plus(earlier_squares, sums.squares);
        sums.squares = 0;
      }
    }
    REDTUNE_INLINE State state() const {
      return State::of({sums.count, sums.pivot, sums.distances,
                        in_float ? sums.squares : plus(earlier_squares, sums.squares)});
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
  // Combines a warp by three plain sums, in place of five joins in a row. The pivot is the centre of the lane
  // with the most elements, which costs five bits at most.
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
        in_float ? sums.squares
                 : minus(sums.squares, times(sums.distances, reciprocal_of(n)) * sums.distances);
    const double factor = is_shrunk(sums) ? 1 / shrink_factor : 1;
    const auto variance = per_element<Real<T>>(fabs(deviation), n, factor);
    if constexpr (may_shrink) {
      return times(variance, factor);
    } else {
      return variance;
    }
  }
};

template <class T>
using VarOf = Either<sizeof(T) == 1, ByteVarOf<T>, PivotVarOf<T>>;

}  // namespace redtune
