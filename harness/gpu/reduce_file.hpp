// Reduces a file on a GPU in this process. Plain C++.
#pragma once

#include "harness/host/file_reduction.hpp"

namespace redtune::harness {

// Where `streams` or `chunk_bytes` is 0, it is the library's default. Throws CannotMeasure without a GPU.
std::vector<char> reduce_file(const FileReduction& reduction, int ordinal, u32 streams, u32 chunk_bytes);

}  // namespace redtune::harness
