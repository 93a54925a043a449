#include "harness/data/result_format.hpp"

#include <fmt/format.h>

#include "harness/data/pattern.hpp"
#include "harness/operator_table.hpp"
#include "harness/workload.hpp"
#include "runtime/dispatch.hpp"

namespace redtune::harness {
namespace {

Type value_type_of(ResultType result, Type element) {
  const Type real = is_real(element) && element != Type::f64 ? Type::f32 : Type::f64;
  switch (result) {
    case ResultType::element: return element;
    case ResultType::magnitude:  // Each signed type is followed by its unsigned twin.
      return is_real(element) || is_unsigned(element) ? element
                                                      : static_cast<Type>(static_cast<int>(element) + 1);
    case ResultType::total: return is_real(element) ? real : is_unsigned(element) ? Type::u64 : Type::i64;
    case ResultType::count: return Type::u64;
    default: return real;
  }
}

}  // namespace

ResultFormat result_format(std::string_view op, Type type) {
  const OperatorRow& row = operator_row(op);
  const Type result = value_type_of(row.type, type);
  return {result, bytes_of(result), row.values(), row.shape == ResultShape::indexed};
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
