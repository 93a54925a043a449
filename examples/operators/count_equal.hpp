// How many elements equal a run-time value, as thrust::count gives.
#pragma once

#include <redtune/operator.hpp>
#include <redtune/operators/packed.hpp>

template <class T>
struct CountEqual {
  using u32 = redtune::u32;
  using u64 = redtune::u64;
  static constexpr const char* name = "CountEqual";
  static constexpr bool order_free = true;

  T value;

  REDTUNE_INLINE u64 identity() const { return 0; }
  REDTUNE_INLINE u64 lift(T x) const { return redtune::widen(x) == redtune::widen(value) ? 1 : 0; }
  REDTUNE_INLINE u64 combine(u64 a, u64 b) const { return a + b; }

  // Counts in 32 bits, and narrow integers a word at a time: the elements that differ are those that an
  // exclusive or leaves non-zero.
  template <int N>
  REDTUNE_INLINE u64 lift_pack(const redtune::Pack<T, N>& pack) const {
    u32 count = 0;
    if constexpr (redtune::Pack<T, N>::packed && !redtune::is_float<T>) {
      const u32 ones = sizeof(T) == 1 ? 0x01010101 : 0x00010001;
      const u32 repeated = static_cast<typename redtune::Pack<T, N>::Bits>(value) * ones;
      count = N;
      for (const u32 word : pack.unit) count -= redtune::count_nonzero<T>(word ^ repeated);
    } else {
      for (int i = 0; i < N; ++i) count += static_cast<u32>(lift(pack[i]));
    }
    return count;
  }
};
