// The operators whose combine is addition: sum, count, mean and norm.
#pragma once

#include "redtune/operator.hpp"
#include "redtune/operators/packed.hpp"
#include "redtune/operators/quotients.hpp"

namespace redtune {

template <class S>
struct Adding {
  using State = S;
  using Addend = S;  // Tells the atomic finish that a native add will do.
  static constexpr bool order_free = !is_float<S>;

  // Kahan's summation for floats, so that a thread's error does not grow with what it adds.
  struct Running {
    S total;
    S excess;

    REDTUNE_INLINE void start(const Adding& /*op*/) { total = excess = 0; }
    REDTUNE_INLINE void add(const Adding& op, S x) {
      if constexpr (is_float<S>) {
        const S corrected = x - excess;
        const S next = total + corrected;
        const S error = (next - total) - corrected;
        // Past an infinity the error is not finite, and would turn the total into NaN.
        excess = fabs(next) < extreme_of<S, true>() ? error : 0;
        total = next;
      } else {
        total = op.combine(total, x);
      }
    }
    REDTUNE_INLINE S state() const { return total; }
  };

  REDTUNE_INLINE S identity() const { return 0; }
  REDTUNE_INLINE S combine(S a, S b) const {
    using Wrapping = Either<is_float<S>, S, u64>;
    return static_cast<S>(static_cast<Wrapping>(a) + static_cast<Wrapping>(b));
  }

#if __CUDA_ARCH__ >= 800
  // The hardware adds 32-bit integers across a warp at once. Thirds of a state leave room for the carries.
  template <class W = S, class = Either<!is_float<W> && sizeof(W) == 8, int, void>&>
  REDTUNE_DEVICE S combine_warp(S state) const {
    const auto third = [state](int shift) {
      return u64{__reduce_add_sync(~0U, static_cast<u32>(static_cast<u64>(state) >> shift) & 0xffffffU)}
             << shift;
    };
    return static_cast<S>(third(0) + third(24) + third(48));
  }
#endif
};

template <class T>
using Total = Either<is_float<T>, Real<T>, Either<is_signed<T>, i64, u64>>;

template <class T, class S = Total<T>>
struct SumOf : Adding<S> {
  REDTUNE_INLINE S lift(T x) const { return static_cast<S>(widen(x)); }
  REDTUNE_INLINE T neutral_after(T /*first*/) const { return T{}; }

  template <int N>
  REDTUNE_INLINE S lift_pack(const Pack<T, N>& pack) const {
    if constexpr (Pack<T, N>::packed && !is_float<T>) {
      return static_cast<S>(static_cast<Either<is_signed<T>, int, u32>>(packed_sum(pack)));
    } else {
      return lift_tree<0, N>(*this, pack);
    }
  }
};

template <class T>
struct CountOf : Adding<u64> {
  REDTUNE_INLINE u64 lift(T x) const { return widen(x) != 0 ? 1 : 0; }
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

// 64-bit integers are added as doubles: their sum may wrap, though their mean is in range.
template <class T>
struct MeanOf : SumOf<T, Either<sizeof(T) == 8, double, Total<T>>> {
  REDTUNE_INLINE Real<T> finish(typename MeanOf::State total, u64 count) const {
    return per_element(static_cast<Real<T>>(total), static_cast<Real<T>>(count));
  }
};

// Squares are added in a type that they cannot overflow, where there is one.
template <class T>
using Squares = Either<sizeof(T) == 1, u64, Either<is_same<T, __half>, float, double>>;

template <class T>
struct NormOf : Adding<Squares<T>> {
  using State = Squares<T>;

  REDTUNE_INLINE State lift(T x) const { return static_cast<State>(widen(x)) * static_cast<State>(widen(x)); }
  REDTUNE_INLINE T neutral_after(T /*first*/) const { return T{}; }

  template <int N>
  REDTUNE_INLINE State lift_pack(const Pack<T, N>& pack) const {
    if constexpr (Pack<T, N>::packed && sizeof(T) == 1) {
      return static_cast<u32>(packed_squares(pack));
    } else {
      return lift_tree<0, N>(*this, pack);
    }
  }

  REDTUNE_INLINE Real<T> finish(State total, u64 /*count*/) const {
    return static_cast<Real<T>>(sqrt(static_cast<Either<is_float<State>, State, double>>(total)));
  }
};

}  // namespace redtune
