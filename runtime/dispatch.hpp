// From a type or an operator named at run time to its C++ type.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "redtune/config.hpp"
#include "redtune/operators.hpp"
#include "runtime/errors.hpp"

namespace redtune {

// Calls visit(T{}).
template <class Visit>
decltype(auto) with_type(Type type, Visit&& visit) {
  switch (type) {
    case Type::f16: return visit(__half{});
    case Type::bf16: return visit(__nv_bfloat16{});
    case Type::f32: return visit(float{});
    case Type::f64: return visit(double{});
    case Type::i8: return visit(std::int8_t{});
    case Type::u8: return visit(std::uint8_t{});
    case Type::i16: return visit(std::int16_t{});
    case Type::u16: return visit(std::uint16_t{});
    case Type::i32: return visit(std::int32_t{});
    case Type::u32: return visit(std::uint32_t{});
    case Type::i64: return visit(std::int64_t{});
    case Type::u64: return visit(std::uint64_t{});
    default: throw InputError("the element type is none of the twelve built-in ones");
  }
}

// Calls visit(Sum{}) or the like.
template <class Visit>
decltype(auto) with_operator(std::string_view name, Visit&& visit) {
// NOLINTBEGIN(bugprone-macro-parentheses)
#define REDTUNE_ROW(Name, text, summary) \
  if (name == (text)) return visit(Name{});
  // NOLINTEND(bugprone-macro-parentheses)
  REDTUNE_OPERATORS(REDTUNE_ROW)
#undef REDTUNE_ROW
  throw InputError("there is no operator '" + std::string(name) + "'; `redtune list` names them");
}

// Calls visit(op, T{}), with `op` bound to T.
template <class Visit>
decltype(auto) with_bound_operator(std::string_view name, Type type, Visit&& visit) {
  return with_operator(name, [&](auto op) {
    return with_type(type, [&](auto element) { return visit(bind_to<decltype(element)>(op), element); });
  });
}

}  // namespace redtune
