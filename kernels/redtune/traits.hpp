// From C++ types to the plain values that plans and generated headers hold.
#pragma once

#include <type_traits>

#include "redtune/operator.hpp"
#include "redtune/problem.hpp"

namespace redtune {

template <class T>
constexpr Type type_of() {
  if constexpr (is_float<T>) {
    if (is_half<T>) return is_same<T, __half> ? Type::f16 : Type::bf16;
    return sizeof(T) == 4 ? Type::f32 : Type::f64;
  } else if constexpr (std::is_integral_v<T>) {
    const int width = sizeof(T) == 8 ? 3 : static_cast<int>(sizeof(T)) / 2;
    return static_cast<Type>(static_cast<int>(Type::i8) + 2 * width + (is_signed<T> ? 0 : 1));
  } else {
    return Type::other;
  }
}

// `Op` is bound to T.
template <class Op, class T>
constexpr OperatorTraits traits_of() {
  return {sizeof(T), sizeof(StateOf<Op>), sizeof(ResultOf<Op>), is_order_free<Op>()};
}

// Combines states that were copied to the host.
template <class Op>
ResultOf<Op> finish_on_host(const Op& op, const StateOf<Op>* states, u64 count, u64 length) {
  Running<Op> running;
  running.start(op);
  for (u64 i = 0; i < count; ++i) running.add(op, states[i]);
  return finish(op, running.state(), length);
}

}  // namespace redtune
