// The reduction of an array in a file: what its axes mean, and how its elements are read. No CUDA calls.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/workload.hpp"
#include "redtune/problem.hpp"
#include "runtime/files/npy.hpp"

namespace redtune::harness {

struct FileRequest {
  std::string path;
  std::string op = "sum";
  Layout layout = Layout::whole;  // Rows reduce the last axis, and columns the first.
  std::optional<Type> type;
  std::string offsets_path;              // For segments, of the elements in C order.
  std::optional<std::vector<i64>> axes;  // NumPy's `axis`, for layout tensor.
};

struct FileReduction {
  std::string op;
  Type type = Type::f32;
  Problem problem;  // Of the elements as `read` numbers them, which may be in the file's own order.
  std::vector<i64> offsets;
  std::vector<u64> result_shape;
  // Copies native elements. Any thread may call it; it throws InputError if the file has changed.
  std::function<void(u64 first, u64 count, void* to)> read;
};

// The array as a workload's shape: one extent, two for rows and columns, or all of a tensor's.
std::vector<u64> shape_for(const FileArray& array, Layout layout);

// The elements of the workload's input file in C order; none if it has no file.
std::vector<char> read_input_file(const Workload& workload);

// Throws InputError for all that is wrong with the files or the request. Reads no element.
FileReduction open_reduction(const FileRequest& request);

}  // namespace redtune::harness
