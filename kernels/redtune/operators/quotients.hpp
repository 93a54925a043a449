// Division by a count, with no branch. The GPU's own takes a slow path for a zero, and short or empty
// segments have many.
#pragma once

#include "redtune/arithmetic.hpp"

namespace redtune {

// 1 / count to an ulp. Finite for a count of 0.
REDTUNE_INLINE double share_of(double count) {
  count = plus(count, 0x1p-100);
#ifdef __CUDA_ARCH__
  double rough;  // NOLINT(*-init-variables)
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(count));
  const double error = fma(-count, rough, 1.0);
  return fma(rough, fma(error, error, error), rough);
#else
  return opaque(1 / count);
#endif
}

// total / count as a float or a double. NaN for a count of 0, whose total is 0.
template <class F>
REDTUNE_INLINE F per_element(double total, double count) {
#ifdef __CUDA_ARCH__
  const double share = count == 0 ? extreme_of<double, true>() : share_of(count);
  const double rough = total * share;
  if constexpr (is_same<F, float>) {
    return round_to<float>(rough);
  } else {
    return is_finite(rough) ? fma(fma(-count, rough, total), share, rough) : rough;
  }
#else
  return round_to<F>(opaque(total) / opaque(count));
#endif
}

}  // namespace redtune
