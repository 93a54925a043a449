// log(sum(exp(x))) in one pass and without overflow, for f32, f16 and bf16: the denominator of a softmax.
#pragma once

#include <redtune/operator.hpp>

struct LogSumExp {
  static constexpr const char* name = "LogSumExp";

  // Stands for sum * exp(peak). The peak is kept finite, so that no difference of two peaks is a NaN.
  struct State {
    float peak;
    float sum;
  };

  REDTUNE_INLINE State identity() const { return {-largest, 0}; }

  template <class T>
  REDTUNE_INLINE State lift(T x) const {
    return lift_pack(redtune::Pack<T, 1>{{x}});
  }

  // Only the side with the lower peak is scaled, so this costs one exponential.
  REDTUNE_INLINE State combine(State a, State b) const {
    const float scale = exponential(-fabsf(a.peak - b.peak));
    return {fmaxf(a.peak, b.peak), a.peak > b.peak ? a.sum + b.sum * scale : b.sum + a.sum * scale};
  }

  REDTUNE_INLINE float finish(State state, redtune::u64 /*count*/) const {
    return state.peak + logf(state.sum);
  }

  template <class T, int N>
  REDTUNE_INLINE State lift_pack(const redtune::Pack<T, N>& pack) const {
    State state = identity();
    for (int i = 0; i < N; ++i) state.peak = fmaxf(state.peak, redtune::widen(pack[i]));
    state.peak = fminf(state.peak, largest);
    for (int i = 0; i < N; ++i) state.sum += exponential(redtune::widen(pack[i]) - state.peak);
    return state;
  }

 private:
  static constexpr float largest = 3.402823466e38F;

  // Two instructions on the GPU. Unlike __expf, it spends none on results too small to matter in a sum.
  static REDTUNE_INLINE float exponential(float x) {
#ifdef __CUDA_ARCH__
    float result = 0;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x * 1.442695041F));
    return result;
#else
    return expf(x);
#endif
  }
};
