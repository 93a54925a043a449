// The property that any array the reader accepts must have.
#pragma once

#include <string>

#include "runtime/files/npy.hpp"

namespace redtune::harness {

inline std::string bytes_in_c_order(const FileArray& array) {
  std::string bytes(array.bytes.size(), '\0');
  copy_elements(array, 0, element_count(array), bytes.data());
  return bytes;
}

inline bool survives_rewriting(const FileArray& array) {
  const std::string elements = bytes_in_c_order(array);
  const std::string file = format_npy(array.type, array.shape, elements.data());
  const FileArray again = view_array(file, array.type);
  return again.shape == array.shape && again.bytes == elements;
}

}  // namespace redtune::harness
