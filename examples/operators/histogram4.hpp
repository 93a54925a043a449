// A histogram of 8-bit pixels in four levels: 0-63, 64-127, 128-191 and 192-255.
#pragma once

#include <redtune/operator.hpp>

struct Histogram4 {
  using u32 = redtune::u32;
  using u64 = redtune::u64;
  static constexpr const char* name = "Histogram4";
  static constexpr bool order_free = true;

  // A level is a pixel's top two bits. How often each is set, and both are, gives all four counts.
  struct State {
    u64 high;
    u64 low;
    u64 both;
  };
  struct Counts {
    u64 level[4];
  };

  REDTUNE_INLINE State identity() const { return {}; }
  REDTUNE_INLINE State lift(unsigned char pixel) const { return tally(pixel >> 6); }
  REDTUNE_INLINE State combine(State a, State b) const {
    return {a.high + b.high, a.low + b.low, a.both + b.both};
  }
  REDTUNE_INLINE Counts finish(State state, u64 pixels) const {
    return {{pixels - state.high - state.low + state.both, state.low - state.both, state.high - state.both,
             state.both}};
  }

  // The levels of sixteen pixels fit in one word.
  template <int N>
  REDTUNE_INLINE State lift_pack(const redtune::Pack<unsigned char, N>& pack) const {
    static_assert(N <= 16);
    u32 levels = 0;
    for (int i = 0; i < redtune::Pack<unsigned char, N>::units; ++i)
      levels |= (pack.unit[i] & 0xc0c0c0c0) >> 2 * i;
    return tally(levels);
  }

 private:
  static REDTUNE_INLINE u32 set_bits(u32 word) {
#ifdef __CUDA_ARCH__
    return __popc(word);
#else
    return __builtin_popcount(word);
#endif
  }

  static REDTUNE_INLINE State tally(u32 levels) {
    const u32 low = levels & 0x55555555;
    return {set_bits(levels & 0xaaaaaaaa), set_bits(low), set_bits(low & levels >> 1)};
  }
};
