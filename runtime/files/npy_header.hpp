// The text at the start of a .npy file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "redtune/base.hpp"

namespace redtune {

inline constexpr std::string_view npy_magic = "\x93NUMPY";
inline constexpr size_t max_npy_header_bytes = 65535;
inline constexpr size_t max_npy_dimensions = 64;  // NumPy's own limit.

struct NpyHeader {
  std::string dtype;  // As NumPy spells it: "<f4", "|u1".
  bool fortran_order = false;
  std::vector<u64> shape;
};

// Reads a header of version 1, 2 or 3 and removes it from `file`, which starts with the magic string.
// Throws InputError.
NpyHeader take_npy_header(std::string_view& file);

// Version 1, padded as NumPy pads it so that the data is aligned.
std::string format_npy_header(const NpyHeader& header);

}  // namespace redtune
