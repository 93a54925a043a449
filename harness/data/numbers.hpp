// Single values in memory whose type is known only at run time.
#pragma once

#include <cmath>
#include <cstring>

#include "harness/data/pattern.hpp"
#include "harness/element_values.hpp"
#include "runtime/dispatch.hpp"

namespace redtune::harness {

inline long double load_number(Type type, const void* from) {
  return with_type(type, [&]<class T>(T value) {
    std::memcpy(static_cast<void*>(&value), from, sizeof(T));
    return value_of_element(value);
  });
}

// The type must be able to hold the value.
inline void store_number(Type type, long double value, void* to) {
  with_type(type, [&]<class T>(T) {
    const T narrowed = element_of_value<T>(value);
    std::memcpy(to, &narrowed, sizeof(T));
  });
}

// Leaving out planted spikes.
inline long double value_at(const Pattern& pattern, u64 index) {
  if (is_real(pattern.type)) return pattern.real_at(index);
  const i64 bits = pattern.integer_at(index);
  return is_unsigned(pattern.type) ? static_cast<long double>(static_cast<u64>(bits))
                                   : static_cast<long double>(bits);
}

inline long double largest_number(Type type) {
  const int bits = precision_bits(type);
  if (is_real(type)) return std::ldexp(2 - std::ldexp(1.0L, 1 - bits), max_exponent(type));
  return std::ldexp(1.0L, is_unsigned(type) ? bits : bits - 1) - 1;
}

inline long double lowest_number(Type type) {
  return is_unsigned(type) ? 0 : -largest_number(type) - (is_real(type) ? 0 : 1);
}

}  // namespace redtune::harness
