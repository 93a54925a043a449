// The largest magnitude. Magnitudes order as their bits do, with NaN above infinity, so this is a maximum of
// unsigned integers.
#pragma once

#include "redtune/operators/extremes.hpp"

namespace redtune {

template <class T>
struct AbsMaxOf {
  using Bits = BitsOf<T>;
  using OfBits = ExtremeOf<Bits, true>;
  using State = Wide<Bits>;
  static constexpr bool order_free = true;

  REDTUNE_INLINE State identity() const { return 0; }
  REDTUNE_INLINE State lift(T x) const { return magnitudes(bit_cast<Bits>(x)); }
  REDTUNE_INLINE State combine(State a, State b) const { return greater(a, b); }
  REDTUNE_INLINE T neutral_after(T first) const { return first; }

  template <int N>
  REDTUNE_INLINE State lift_pack(const Pack<T, N>& pack) const {
    auto bits = bit_cast<Pack<Bits, N>>(pack);
    REDTUNE_UNROLL
    for (auto& unit : bits.unit) unit = magnitudes(unit);
    return OfBits{}.lift_pack(bits);
  }

  // The magnitude of the lowest signed integer needs an unsigned one.
  REDTUNE_INLINE auto finish(State state, u64 /*count*/) const {
    return bit_cast<Either<is_float<T>, T, Bits>>(static_cast<Bits>(state));
  }

 private:
  // Replaces each element in a word by its magnitude.
  template <class Word>
  static REDTUNE_INLINE Word magnitudes(Word word) {
    constexpr auto all_ones = static_cast<Bits>(~u64{0});
    constexpr auto low_bits = static_cast<Word>(static_cast<Word>(~u64{0}) / all_ones);
    constexpr int top = 8 * sizeof(T) - 1;
    if constexpr (is_float<T>) {
      return static_cast<Word>(word & ~(low_bits << top));
    } else if constexpr (is_signed<T>) {
      const auto negative = static_cast<Word>(word >> top & low_bits);
      return static_cast<Word>((word ^ negative * all_ones) + negative);
    } else {
      return word;
    }
  }
};

}  // namespace redtune
