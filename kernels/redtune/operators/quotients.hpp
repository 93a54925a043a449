// Division by a count, with no branch. The GPU's division takes a slow path for a zero, and short or empty
// segments have many.
#pragma once

#include "redtune/arithmetic.hpp"

namespace redtune {

// 1 / count to 18 bits or more. Finite for a count of 0.
REDTUNE_INLINE double rough_reciprocal_of(double count) {
  count = plus(count, 0x1p-100);
#ifdef __CUDA_ARCH__
  double rough;  // NOLINT(*-init-variables)
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(count));
  return rough;
#else
  return opaque(1 / count);
#endif
}

// 1 / count to an ulp.
REDTUNE_INLINE double reciprocal_of(double count) {
  const double rough = rough_reciprocal_of(count);
#ifdef __CUDA_ARCH__
  const double error = fma(-count, rough, 1.0);
  return fma(rough, fma(error, error, error), rough);
#else
  return rough;
#endif
}

// total / count as a float or a double, times a power of two. NaN for a count of 0, whose total is 0.
template <class F>
REDTUNE_INLINE F per_element(double total, double count, double factor = 1) {
#ifdef __CUDA_ARCH__
  const double reciprocal = count == 0 ? extreme_of<double, true>() : reciprocal_of(count);
  if constexpr (is_same<F, float>) {
    return round_to<float>(total * (reciprocal * factor));
  } else {
    const double rough = total * reciprocal;
    return (is_finite(rough) ? fma(fma(-count, rough, total), reciprocal, rough) : rough) * factor;
  }
#else
  return round_to<F>(times(opaque(total) / opaque(count), factor));
#endif
}

}  // namespace redtune
