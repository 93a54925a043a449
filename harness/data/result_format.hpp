// How results lie in memory, by the documented rules and not by the kernels' own types.
#pragma once

#include <string>
#include <string_view>

#include "redtune/config.hpp"

namespace redtune::harness {

// One output: `values` numbers of one type, and then perhaps a 64-bit index at byte 8.
struct ResultFormat {
  Type type = Type::f32;
  u32 value_bytes = 4;
  u32 values = 1;
  bool indexed = false;

  REDTUNE_INLINE u32 bytes() const { return indexed ? 16 : values * value_bytes; }
};

ResultFormat result_format(std::string_view op, Type type);

// "12.5", "(1, 7)" or "3 at index 9".
std::string describe_result(const ResultFormat& format, const void* result);

}  // namespace redtune::harness
