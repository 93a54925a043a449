#include "harness/host/file_reduction.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "harness/catalog.hpp"
#include "harness/operator_table.hpp"
#include "harness/parallel.hpp"
#include "redtune/host/gather.hpp"
#include "runtime/errors.hpp"
#include "runtime/files/descriptor.hpp"

namespace redtune::harness {
namespace {

// Saturates, since an empty array may have any extents beside its zero.
u64 product(std::span<const u64> extents) {
  u64 result = 1;
  for (const u64 extent : extents) {
    if (__builtin_mul_overflow(result, extent, &result)) result = ~u64{0};
  }
  return result;
}

void check_request(const FileRequest& request) {
  const bool segmented = request.layout == Layout::segments;
  if (request.layout == Layout::tensor && !request.axes)
    throw InputError("layout tensor needs --axes, such as 0,-1");
  if (request.layout != Layout::tensor && request.axes)
    throw InputError(fmt::format("--axes is for layout tensor, not {}", name_of(request.layout)));
  if (segmented && request.offsets_path.empty()) throw InputError("layout segments needs --offsets");
  if (!segmented && !request.offsets_path.empty()) {
    throw InputError(fmt::format("--offsets is for layout segments, not {}", name_of(request.layout)));
  }
}

void check_room(const FileReduction& reduction) {
  const u64 memory_bytes =
      static_cast<u64>(sysconf(_SC_PHYS_PAGES)) * static_cast<u64>(sysconf(_SC_PAGESIZE));
  if (output_count(reduction.problem) <= memory_bytes / reduction.problem.traits.result_bytes) return;
  throw InputError(fmt::format("results of shape {} need more than this machine's {} bytes of memory",
                               fmt::join(reduction.result_shape, "x"), memory_bytes));
}

void read_bytes_at(const std::string& path, const Descriptor& file, u64 place, u64 bytes, void* to) {
  for (u64 done = 0; done < bytes;) {
    const ssize_t got =
        pread(file.get(), static_cast<char*>(to) + done, bytes - done, static_cast<off_t>(place + done));
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) {
      throw InputError(
          fmt::format("{}: {}", path, got == 0 ? "it was cut short while being read" : errno_message()));
    }
    done += static_cast<u64>(got);
  }
}

// Reading the mapping would cost a fault a page, and make the whole file this process's resident memory. So
// only elements that have to be gathered come from there.
std::function<void(u64, u64, void*)> reader_of(const std::string& path, const FileArray& array) {
  if (array.fortran_order || array.bytes.empty()) {
    return [array](u64 first, u64 count, void* to) { copy_elements(array, first, count, to); };
  }
  const auto file = std::make_shared<Descriptor>(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (file->get() < 0) throw InputError(fmt::format("{}: {}", path, errno_message()));
  const auto start = static_cast<u64>(array.bytes.data() - static_cast<const char*>(array.mapping.get()));
  return [path, file, start, array](u64 first, u64 count, void* to) {
    const u64 size = bytes_of(array.type);
    read_bytes_at(path, *file, start + first * size, count * size, to);
    decode_elements(array, count, to);
  };
}

bool is_indexed(const FileRequest& request) { return operator_row(request.op).shape == ResultShape::indexed; }

// Of Fortran order. They saturate only for a shape that is refused.
std::vector<i64> rising_strides(std::span<const u64> shape) {
  std::vector<i64> strides(shape.size());
  for (size_t axis = 0; axis < shape.size(); ++axis)
    strides[axis] = static_cast<i64>(product(shape.first(axis)));
  return strides;
}

// Where the axes come to a whole array, rows or columns, the file is read as it lies. Otherwise each output's
// elements are gathered into a row.
FileReduction open_tensor(const FileRequest& request, const FileArray& array) {
  Workload workload{.layout = Layout::tensor,
                    .op = request.op,
                    .type = array.type,
                    .shape = array.shape,
                    .axes = *request.axes};
  const bool takes_any_order = workload.axes.size() == array.shape.size() && !is_indexed(request);
  if (array.fortran_order && !takes_any_order) workload.strides = rising_strides(array.shape);
  FileReduction reduction{request.op, array.type, problem_of(workload)};
  const i64 rank = std::ssize(array.shape);
  for (i64 axis = 0; axis < rank; ++axis) {
    if (std::ranges::none_of(workload.axes, [&](i64 given) { return given == axis || given == axis - rank; }))
      reduction.result_shape.push_back(array.shape[axis]);
  }
  check_room(reduction);
  if (reduction.problem.layout != Layout::tensor) {
    reduction.read = reader_of(request.path, array.fortran_order ? transposed(array) : array);
    return reduction;
  }
  reduction.read = [array, tensor = reduction.problem](u64 first, u64 count, void* to) {
    detail::gather_rows(tensor, array.bytes.data(), first, count, to);
    decode_elements(array, count, to);
  };
  reduction.problem = detail::as_rows(reduction.problem);
  return reduction;
}

}  // namespace

std::vector<u64> shape_for(const FileArray& array, Layout layout) {
  if (layout == Layout::tensor) return array.shape;
  if (layout != Layout::rows && layout != Layout::columns) return {element_count(array)};
  const std::span<const u64> shape = array.shape;
  if (shape.empty())
    throw InputError(fmt::format("the file holds a scalar, which has no {}", name_of(layout)));
  const size_t row_axes = layout == Layout::rows ? shape.size() - 1 : 1;
  return {product(shape.first(row_axes)), product(shape.subspan(row_axes))};
}

std::vector<char> read_input_file(const Workload& workload) {
  if (workload.input_file.empty()) return {};
  const FileArray array = open_array(workload.input_file, workload.type);
  const u64 count = element_count(array);
  if (count != product(workload.shape)) {
    throw InputError(fmt::format("{}: it holds {} elements, not {}", workload.input_file, count,
                                 fmt::join(workload.shape, "x")));
  }
  std::vector<char> elements(array.bytes.size());
  constexpr u64 step = 1 << 20;
  parallel_for(divide_up(count, step), [&](u64 i) {
    copy_elements(array, i * step, std::min(step, count - i * step),
                  &elements[i * step * bytes_of(array.type)]);
  });
  return elements;
}

FileReduction open_reduction(const FileRequest& request) {
  check_request(request);
  FileArray array = open_array(request.path, request.type);
  if (request.axes) return open_tensor(request, array);
  FileReduction reduction{request.op, array.type};
  Problem& problem = reduction.problem;
  problem = problem_of({request.layout, request.op, array.type, shape_for(array, request.layout)});
  const std::vector<u64> shape = array.shape;
  if (request.layout == Layout::rows) reduction.result_shape.assign(shape.begin(), shape.end() - 1);
  if (request.layout == Layout::columns) reduction.result_shape.assign(shape.begin() + 1, shape.end());
  if (request.layout == Layout::segments) {
    reduction.offsets = read_offsets(request.offsets_path, problem.columns);
    problem.rows = reduction.offsets.size() - 1;
    problem.offset_bytes = sizeof(i64);
    reduction.result_shape = {problem.rows};
  }
  check_room(reduction);

  // Fortran order is read as it lies where the order does not matter, or where rows only become columns.
  const bool has_axis = request.layout == Layout::rows || request.layout == Layout::columns;
  if (array.fortran_order && has_axis && shape.size() == 2) {
    array = transposed(array);
    problem.layout = request.layout == Layout::rows ? Layout::columns : Layout::rows;
    std::swap(problem.rows, problem.columns);
  } else if (array.fortran_order && request.layout == Layout::whole && !is_indexed(request)) {
    array = transposed(array);
  }
  problem.pitch = problem.columns;
  reduction.read = reader_of(request.path, array);
  return reduction;
}

}  // namespace redtune::harness
