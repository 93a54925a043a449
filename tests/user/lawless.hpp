// Operators that each break one law.
#pragma once

#include <redtune/operator.hpp>

struct Adds {
  REDTUNE_INLINE int identity() const { return 0; }
  REDTUNE_INLINE int lift(int x) const { return x % 100; }
  REDTUNE_INLINE int combine(int a, int b) const { return a + b; }
};

struct MaxFromZero : Adds {
  REDTUNE_INLINE int combine(int a, int b) const { return a > b ? a : b; }
};

struct Difference : Adds {
  REDTUNE_INLINE int combine(int a, int b) const { return b - a; }
};

struct Midpoint : Adds {
  REDTUNE_INLINE int combine(int a, int b) const { return a == 0 || b == 0 ? a + b : (a + b) / 2; }
};

struct HastyPack : Adds {
  template <int N>
  REDTUNE_INLINE int lift_pack(const redtune::Pack<int, N>& pack) const {
    return lift(pack[0]);
  }
};

struct FinishWithoutCount {
  REDTUNE_INLINE int identity() const { return 0; }
  REDTUNE_INLINE int lift(int x) const { return x; }
  REDTUNE_INLINE int combine(int a, int b) const { return a + b; }
  REDTUNE_INLINE int finish(int state) const { return -state; }
};
