// The mean and the variance from one pass. The variance's state holds the mean already.
#pragma once

#include "redtune/operators/variance.hpp"

namespace redtune {

template <class F>
struct MeanVarResult {
  F mean;
  F variance;
};

template <class T>
struct MeanVarOf : VarOf<T> {
  using Base = VarOf<T>;

  REDTUNE_INLINE MeanVarResult<Real<T>> finish(const typename Base::State& state, u64 count) const {
    const Real<T> variance = Base::finish(state, count);
    const auto n = static_cast<double>(count);
    double mean = 0;
    if constexpr (sizeof(T) == 1) {
      mean = per_element<double>(static_cast<double>(state.sum), n);
    } else {
      const auto sums = state.sums();
      const double shift = Base::in_float ? -0.0 : per_element<double>(sums.distances, n);
      mean = times(plus(static_cast<double>(sums.pivot), shift),
                   Base::is_shrunk(sums) ? 1 / Base::shrink_factor : 1);
    }
    // With a non-finite element the mean is NaN too: otherwise the order of combining would decide between
    // that and an infinity.
    return {is_nan(variance) ? variance : round_to<Real<T>>(mean), variance};
  }
};

}  // namespace redtune
