// sum and count, and the addition that mean and norm build on.
#pragma once

#include "redtune/operator.hpp"
#include "redtune/operators/long_integer.hpp"
#include "redtune/operators/packed.hpp"

namespace redtune {

// A double that is to be rounded to a float has bits to spare, and need not be `Compensated`.
template <class S, bool Compensated = is_float<S>>
struct Adding {
  using State = S;
  using Addend = S;  // Tells the kernels that combine is addition.
  static constexpr bool order_free = !is_float<S>;

  // Kahan's summation, so that a thread's error does not grow with what it adds.
  struct Running {
    S total;
    S excess;

    REDTUNE_INLINE void start(const Adding& /*op*/) { total = excess = 0; }
    REDTUNE_INLINE void add(const Adding& op, S x) {
      if constexpr (Compensated) {
        const S corrected = minus(x, excess);
        const S next = plus(total, corrected);
        const S error = minus(minus(next, total), corrected);
        // Past an infinity the error is not finite, and would turn the total into NaN.
        excess = is_finite(next) ? error : 0;
        total = next;
      } else {
        total = op.combine(total, x);
      }
    }
    REDTUNE_INLINE S state() const { return total; }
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
