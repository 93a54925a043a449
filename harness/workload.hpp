// What is reduced. Plain C++: the tuner includes this.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/user/spec.hpp"
#include "runtime/names.hpp"

namespace redtune::harness {

// Segment lengths: uniform:MIN:MAX, equal:LEN (min and max alike), or pareto:MIN:MAX.
struct LengthLaw {
  enum class Kind { none, uniform, equal, pareto };
  Kind kind = Kind::none;
  u64 min = 0;
  u64 max = 0;

  bool operator==(const LengthLaw&) const = default;
};

// A given number of segments with lengths that are hard on some configs. The tuner tries its finalists on
// these; no report holds them.
struct StressLengths {
  enum class Kind { none, even, one_huge, one_only, heavy_tailed, mostly_empty, part_used };
  Kind kind = Kind::none;
  u64 segments = 0;

  bool operator==(const StressLengths&) const = default;
};

struct Workload {
  Layout layout = Layout::whole;
  std::string op = "sum";
  Type type = Type::f32;
  std::vector<u64> shape;  // {elements}, {rows, columns}, or those of a tensor.
  u64 pitch = 0;           // Elements from one row to the next; 0 for no padding.
  u32 misalign = 0;        // Elements by which the input starts past a 256-byte boundary.
  LengthLaw lengths;
  std::string offsets_file;                  // In place of `lengths`; see draw_offsets.
  u32 offset_bytes = 0;                      // 4 or 8; 0 takes the narrowest that fits.
  std::optional<KernelSpec> kernel;          // A user's kernel, whose configs are the ones to time.
  std::optional<OperatorSpec> own_operator;  // A user's operator, whose plain name is `op`.
  Memory memory = Memory::device;
  u32 batch = 0;           // Separate arrays of this shape, each with its own result; 0 for no batch.
  std::string input_file;  // The elements to time, in place of made-up ones.
  u64 longest = 0;         // The longest segment that the caller promises; 0 for no promise.
  StressLengths stress;    // In place of `lengths`.
  // A tensor, as in View. Its Problem may have a simpler layout, which is then the one that variants serve.
  std::vector<i64> axes;
  std::vector<i64> strides;

  [[nodiscard]] bool is_case() const { return kernel && kernel->as_case; }
  // False for a case whose own host code gives the results. `op` then stands for nothing.
  [[nodiscard]] bool is_reduction() const { return !kernel || kernel->is_reduction(); }
  bool operator==(const Workload&) const = default;
};

}  // namespace redtune::harness
