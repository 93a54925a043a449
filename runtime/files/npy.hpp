// Arrays in .npy and raw binary files. Plain C++. Every failure is an InputError that names the cause.
#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/names.hpp"

namespace redtune {

// A view of a mapped file: opening or copying one reads no element.
struct FileArray {
  Type type = Type::u8;    // NumPy's bool reads as u8.
  std::vector<u64> shape;  // Empty for a scalar.
  bool fortran_order = false;
  bool big_endian = false;
  bool boolean = false;                 // Any byte but 0 reads as 1.
  std::string_view bytes;               // The elements as they are stored.
  std::shared_ptr<const void> mapping;  // Keeps `bytes` valid.
};

// A whole file as bytes, whatever it holds.
FileArray map_file(const std::string& path);

// A .npy file, whose dtype must agree with `type` if that is given, or else raw little-endian elements of
// `type`. NumPy stores bf16 as two opaque bytes, so that too needs `type`.
FileArray open_array(const std::string& path, std::optional<Type> type = {});

// The same for a file's contents, which must outlive the result.
FileArray view_array(std::string_view contents, std::optional<Type> type = {});

inline u64 element_count(const FileArray& array) { return array.bytes.size() / bytes_of(array.type); }

// The same bytes with the axes reversed, which turns Fortran order into C order at no cost.
FileArray transposed(FileArray array);

// Whether `bytes` already holds aligned, native elements in C order.
bool is_usable_in_place(const FileArray& array);

// Turns `count` elements as the file stores them into native ones, in place.
void decode_elements(const FileArray& array, u64 count, void* elements);

// Elements [first, first + count) in C order and native byte order, however the file stores them.
void copy_elements(const FileArray& array, u64 first, u64 count, void* destination);

// The contents of a .npy file that holds these native elements in C order.
std::string format_npy(Type type, const std::vector<u64>& shape, const void* elements);

// Segment offsets of any integer dtype: at least one, none negative, decreasing or beyond `elements`.
std::vector<i64> read_offsets(const std::string& path, u64 elements = std::numeric_limits<i64>::max());

// All of an f64 array, in C order.
std::vector<double> read_doubles(const std::string& path);

}  // namespace redtune
