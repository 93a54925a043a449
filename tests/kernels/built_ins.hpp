// The built-in operators and element types, as lists.
#pragma once

#include <cstdint>
#include <tuple>

#include "redtune/operators.hpp"

namespace redtune::test {

#define REDTUNE_ROW(Name, text, summary) std::tuple<Name>{},
using Operators = decltype(std::tuple_cat(REDTUNE_OPERATORS(REDTUNE_ROW) std::tuple<>{}));
#undef REDTUNE_ROW

using Types = std::tuple<__half, __nv_bfloat16, float, double, std::int8_t, std::uint8_t, std::int16_t,
                         std::uint16_t, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t>;

// An index past the end of a list wraps around.
template <int Index>
using OperatorAt = std::tuple_element_t<Index % std::tuple_size_v<Operators>, Operators>;
template <int Index>
using TypeAt = std::tuple_element_t<Index % std::tuple_size_v<Types>, Types>;

}  // namespace redtune::test
