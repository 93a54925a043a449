// The variance of integers. The sum and the sum of squares are exact, so the textbook formula
// (n Σx² - (Σx)²) / n² loses nothing.
#pragma once

#include "redtune/operators/quotients.hpp"
#include "redtune/operators/sums.hpp"

namespace redtune {

template <class T>
struct IntegerVarOf {
  // Enough for 2^47 elements, which is more than an address space holds.
  static constexpr int sum_words = sizeof(T) / 4 + 2;
  static constexpr int squares_words = sizeof(T) / 2 + 2;
  using Sum = LongInteger<sum_words>;
  using Squares = LongInteger<squares_words>;

  struct alignas((sum_words + squares_words) % 2 == 0 ? 8 : 4) State {
    Sum sum;
    Squares squares;
  };
  static constexpr bool order_free = true;

  REDTUNE_INLINE State identity() const { return {}; }
  REDTUNE_INLINE State combine(const State& a, const State& b) const {
    return {a.sum + b.sum, a.squares + b.squares};
  }
  REDTUNE_INLINE T neutral_after(T /*first*/) const { return 0; }

  REDTUNE_INLINE State lift(T x) const {
    const Total<T> value = widen(x);
    if constexpr (sizeof(T) < 8) {
      return {Sum::of(value), Squares::of(static_cast<u64>(value * value))};
    } else {
      const auto bits = static_cast<u64>(value);
      const auto size = LongInteger<2>::of(is_signed<T> && bits >> 63 != 0 ? 0 - bits : bits);
      return {Sum::of(value), product<squares_words>(size, size)};
    }
  }

  // A pack's own totals are taken in as few words as hold them.
  template <int N>
  REDTUNE_INLINE State lift_pack(const Pack<T, N>& pack) const {
    if constexpr (sizeof(T) == 8) {
      return lift_tree<0, N>(*this, pack);
    } else {
      Squares squares{};
      if constexpr (sizeof(T) == 1) {
        squares.word[0] = static_cast<u32>(packed_squares(pack));
      } else if constexpr (sizeof(T) == 2) {
        u64 total = 0;
        REDTUNE_UNROLL
        for (int i = 0; i < N; ++i) total += lift(pack[i]).squares.half(0);
        squares = Squares::of(total);
      } else {
        squares = lift(pack[0]).squares;
        REDTUNE_UNROLL
        for (int i = 1; i < N; ++i) squares = squares + lift(pack[i]).squares;
      }
      return {Sum::of(SumOf<T>{}.lift_pack(pack)), squares};
    }
  }

#if __CUDA_ARCH__ >= 800
  REDTUNE_DEVICE State combine_warp(const State& own) const {
    return {total_of_warp(own.sum), total_of_warp(own.squares)};
  }
#endif

  // n² times the variance is below n² 2^(2 bits - 2), so a small count lets the arithmetic wrap early.
  REDTUNE_INLINE double finish(const State& state, u64 count) const {
    constexpr int few_words = sizeof(T) < 4 ? 2 : sizeof(T) / 2 + 1;
    constexpr u64 few = u64{1} << (16 * few_words - 8 * sizeof(T));
    const auto n = static_cast<double>(count);
    return per_element<double>(
        count < few ? spread<few_words>(state, count) : spread<squares_words + 2>(state, count), n * n);
  }

 private:
  // n Σx² - (Σx)², which must fit in `Count` words.
  template <int Count>
  static REDTUNE_INLINE double spread(const State& state, u64 count) {
    // The sign makes no difference to the words that the sum has.
    const Sum sum = is_signed<T> && Count > sum_words ? magnitude_of(state.sum) : state.sum;
    return unsigned_to_double(product<Count>(LongInteger<2>::of(count), state.squares) +
                              -product<Count>(sum, sum));
  }
};

}  // namespace redtune
