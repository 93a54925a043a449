// Elements as numbers, for whatever checks the kernels. It takes nothing from their own conversions.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <limits>
#include <type_traits>

namespace redtune::harness {

// Exactly. V is long double, or a narrower type that holds every T.
template <class V = long double, class T>
V value_of_element(T element) {
  if constexpr (std::is_class_v<T>) {
    return static_cast<V>(static_cast<float>(element));
  } else {
    return static_cast<V>(element);  // NOLINT(*-signed-char-misuse): i8 is a number.
  }
}

// An integer type must hold the value; a float takes the nearest.
template <class T>
T element_of_value(long double value) {
  return T(static_cast<std::conditional_t<std::is_class_v<T>, double, T>>(value));
}

// Infinite for floats.
template <class T>
long double end_of_range(bool highest) {
  if constexpr (std::is_integral_v<T>) {
    return highest ? std::numeric_limits<T>::max() : std::numeric_limits<T>::min();
  } else {
    return (highest ? 1 : -1) * std::numeric_limits<long double>::infinity();
  }
}

}  // namespace redtune::harness
