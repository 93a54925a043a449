// Single values in memory whose type is known only at run time.
#pragma once

#include <cstring>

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

}  // namespace redtune::harness
