// sum and count, and the addition that mean and norm build on.
#pragma once

#include "redtune/operator.hpp"
#include "redtune/operators/long_integer.hpp"
#include "redtune/operators/packed.hpp"

namespace redtune {

// Kahan's summation, so that a thread's error does not grow with the number of terms. After an infinity the
// error term is not finite, and would turn the total into NaN; `KeepsInfinity` prevents that.
template <class F>
struct KahanSum {
  F total;
  F excess;

  template <bool KeepsInfinity>
  REDTUNE_INLINE void add(F x) {
    const F corrected = minus(x, excess);
    const F next = plus(total, corrected);
    const F error = minus(minus(next, total), corrected);
    excess = !KeepsInfinity || is_finite(next) ? error : 0;
    total = next;
  }
};

// The base of operators whose combine is addition. A double sum that will be rounded to a float has bits to
// spare, and need not be `Compensated`.
template <class S, bool Compensated = is_float<S>>
struct Adding {
  using State = S;
  using Addend = S;  // Tells the kernels that combine is addition.
  static constexpr bool order_free = !is_float<S>;

  struct Running {
    KahanSum<S> sum;

    REDTUNE_INLINE void start(const Adding& /*op*/) { sum = {}; }
    REDTUNE_INLINE void add(const Adding& op, S x) {
      if constexpr (Compensated) {
        sum.template add<true>(x);
      } else {
        sum.total = op.combine(sum.total, x);
      }
    }
    REDTUNE_INLINE S state() const { return sum.total; }
  };

  REDTUNE_INLINE S identity() const { return 0; }
  REDTUNE_INLINE S combine(S a, S b) const {
    if constexpr (is_float<S>) {
      return plus(a, b);
    } else {
      return static_cast<S>(static_cast<u64>(a) + static_cast<u64>(b));
    }
  }

#if __CUDA_ARCH__ >= 800
  template <class W = S, class = Either<!is_float<W> && sizeof(W) == 8, int, void>&>
  REDTUNE_DEVICE S combine_warp(S state) const {
    return static_cast<S>(total_of_warp(LongInteger<2>::of(state)).half(0));
  }
#endif
};

// Several float sums of the same elements, at decreasing scales. One that is not finite is passed over for
// the next, so only the last must tell an infinity from NaN.
template <class F, int Count>
struct ParallelSums {
  struct alignas(Count == 2 ? 2 * sizeof(F) : sizeof(F)) State {
    F sum[Count];
  };
  using Addend = State;

  struct Running {
    KahanSum<F> each[Count];

    REDTUNE_INLINE void start(const ParallelSums& /*op*/) { *this = {}; }
    REDTUNE_INLINE void add(const ParallelSums& /*op*/, const State& more) {
      REDTUNE_UNROLL
      for (int i = 0; i < Count - 1; ++i) each[i].template add<false>(more.sum[i]);
      each[Count - 1].template add<true>(more.sum[Count - 1]);
    }
    REDTUNE_INLINE State state() const {
      State state;
      REDTUNE_UNROLL
      for (int i = 0; i < Count; ++i) state.sum[i] = each[i].total;
      return state;
    }
  };

  REDTUNE_INLINE State identity() const { return {}; }
  REDTUNE_INLINE State combine(State a, const State& b) const {
    REDTUNE_UNROLL
    for (int i = 0; i < Count; ++i) a.sum[i] = plus(a.sum[i], b.sum[i]);
    return a;
  }
};

template <class T>
using Total = Either<is_float<T>, Real<T>, Either<is_signed<T>, i64, u64>>;

template <class T>
struct SumOf : Adding<Total<T>> {
  REDTUNE_INLINE Total<T> lift(T x) const { return static_cast<Total<T>>(widen(x)); }
  REDTUNE_INLINE T neutral_after(T /*first*/) const { return T{}; }

  template <int N>
  REDTUNE_INLINE Total<T> lift_pack(const Pack<T, N>& pack) const {
    if constexpr (Pack<T, N>::packed && !is_float<T>) {
      return static_cast<Total<T>>(static_cast<Either<is_signed<T>, int, u32>>(packed_sum(pack)));
    } else {
      return lift_tree<0, N>(*this, pack);
    }
  }
};

template <class T>
struct CountOf : Adding<u64> {
  REDTUNE_INLINE u64 lift(T x) const { return is_equal(widen(x), Wide<T>{0}) ? 0 : 1; }
  REDTUNE_INLINE T neutral_after(T /*first*/) const { return T{}; }

  template <int N>
  REDTUNE_INLINE u64 lift_pack(const Pack<T, N>& pack) const {
    u32 count = 0;
    REDTUNE_UNROLL
    for (const auto unit : pack.unit) {
      if constexpr (Pack<T, N>::packed) {
        count += count_nonzero<T>(unit);
      } else {
        count += static_cast<u32>(lift(unit));
      }
    }
    return count;
  }
};

}  // namespace redtune
