#include "harness/data/result_format.hpp"

#include <fmt/format.h>

#include "harness/data/pattern.hpp"
#include "harness/dispatch.hpp"
#include "harness/workload.hpp"

namespace redtune::harness {

ResultFormat result_format(std::string_view op, Type type) {
  const Type real = is_real(type) && type != Type::f64 ? Type::f32 : Type::f64;
  const Type integer = is_unsigned(type) ? Type::u64 : Type::i64;
  Type result = type;
  if (op == "sum") result = is_real(type) ? real : integer;
  if (op == "count") result = Type::u64;
  if (op == "mean" || op == "var" || op == "norm") result = real;
  return {result, bytes_of(result), op == "minmax" ? 2U : 1U, op.starts_with("arg")};
}

std::string describe_result(const ResultFormat& format, const void* result) {
  const auto number = [&](Type type, u32 offset) {
    return with_type(type, [&]<class T>(T value) {
      std::memcpy(static_cast<void*>(&value), static_cast<const char*>(result) + offset, sizeof(T));
      return fmt::to_string(widen(value));
    });
  };
  const std::string first = number(format.type, 0);
  if (format.indexed) return fmt::format("{} at index {}", first, number(Type::i64, 8));
  return format.values == 1 ? first : fmt::format("({}, {})", first, number(format.type, format.value_bytes));
}

}  // namespace redtune::harness
