// The table of built-in operators. operator.hpp says what an operator is.
#pragma once

#include "redtune/operators/absmax.hpp"
#include "redtune/operators/extremes.hpp"
#include "redtune/operators/mean.hpp"
#include "redtune/operators/meanvar.hpp"
#include "redtune/operators/norm.hpp"
#include "redtune/operators/sums.hpp"
#include "redtune/operators/variance.hpp"

namespace redtune {

template <class T>
using MinOf = ExtremeOf<T, false>;
template <class T>
using MaxOf = ExtremeOf<T, true>;
template <class T>
using ArgMinOf = ArgExtremeOf<T, false>;
template <class T>
using ArgMaxOf = ArgExtremeOf<T, true>;

#define REDTUNE_OPERATORS(ROW)                                                         \
  ROW(Sum, "sum", "Integers in 64 bits; f16, bf16 and f32 as f32; f64 as f64")         \
  ROW(Count, "count", "Non-zero elements, in 64 bits; NaN counts, -0 does not")        \
  ROW(Min, "min", "The lowest element; NaN if there is one")                           \
  ROW(Max, "max", "The highest element; NaN if there is one")                          \
  ROW(MinMax, "minmax", "Both, in one pass")                                           \
  ROW(ArgMin, "argmin", "The lowest element and its first index; the first NaN wins")  \
  ROW(ArgMax, "argmax", "The highest element and its first index; the first NaN wins") \
  ROW(Mean, "mean", "f32 for f16, bf16 and f32; else f64")                             \
  ROW(Var, "var", "The variance, dividing by n; typed as the mean")                    \
  ROW(Norm, "norm", "The L2 norm; typed as the mean")                                  \
  ROW(MeanVar, "meanvar", "The mean and the variance, in one pass")                    \
  ROW(AbsMax, "absmax", "The largest magnitude, unsigned for integers; NaN if there is one")

// NOLINTBEGIN(bugprone-macro-parentheses)
#define REDTUNE_ROW(Name, text, summary)      \
  struct Name {                               \
    static constexpr const char* name = text; \
    template <class T>                        \
    using For = Name##Of<T>;                  \
  };
// NOLINTEND(bugprone-macro-parentheses)
REDTUNE_OPERATORS(REDTUNE_ROW)
#undef REDTUNE_ROW

// What `Op` writes for each output of elements T.
template <class Op, class T>
using Result = ResultOf<Bound<Op, T>>;

}  // namespace redtune
