// The names of memories, layouts and element types, as users write them.
#pragma once

#include <array>
#include <string_view>

#include "redtune/config.hpp"

namespace redtune {

// Indexed by Memory, by Layout and by Type.
inline constexpr std::array<std::string_view, 3> memory_names = {"device", "pinned", "pageable"};
inline constexpr std::array<std::string_view, 5> layout_names = {"whole", "rows", "columns", "segments",
                                                                 "tensor"};
inline constexpr std::array<std::string_view, 12> type_names = {"f16", "bf16", "f32", "f64", "i8",  "u8",
                                                                "i16", "u16",  "i32", "u32", "i64", "u64"};
inline constexpr std::array<u32, 12> type_bytes = {2, 2, 4, 8, 1, 1, 2, 2, 4, 4, 8, 8};

constexpr std::string_view name_of(Memory memory) { return memory_names.at(static_cast<size_t>(memory)); }
constexpr std::string_view name_of(Layout layout) { return layout_names.at(static_cast<size_t>(layout)); }
constexpr std::string_view name_of(Type type) { return type_names.at(static_cast<size_t>(type)); }
constexpr u32 bytes_of(Type type) { return type_bytes.at(static_cast<size_t>(type)); }

}  // namespace redtune
