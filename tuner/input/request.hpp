// A workload as the user asks for it, by flags or by an entry of a suite.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/workload.hpp"
#include "tuner/input/axes.hpp"

namespace redtune::tuner {

// Each is both a flag and a key of a suite's entries.
struct WorkloadKey {
  const char* name;
  const char* value_name;
  const char* help;
};

inline constexpr auto workload_keys = std::to_array<WorkloadKey>({
    {"op", "OP", "The operator; 'redtune list' names them (default sum)"},
    {"type", "TYPE", "The element type (default f32)"},
    {"shape", "SHAPE",
     "Elements (16Mi), rows x columns (4096x1000), a range (1Ki..1Gi), or a tensor (8x64x56x56)"},
    {"axes", "LIST", "The axes of a tensor to reduce, such as 0,2,3; -1 is the last"},
    {"strides", "LIST", "A tensor's strides in elements, of either sign (default: contiguous, in C order)"},
    {"layout", "LAYOUT",
     "whole, rows, columns, segments or tensor (default whole, unless other flags imply one)"},
    {"lengths", "LAW", "Segment lengths: uniform:MIN:MAX, equal:LEN or pareto:MIN:MAX"},
    {"offsets", "FILE.npy",
     "Segment offsets, whose lengths repeat until they fill the shape; with --input, as they are"},
    {"longest", "N", "Promise that no segment is longer, as the call then must (default: no promise)"},
    {"offset-type", "i32|i64", "The type of the offsets (default: the narrowest that fits)"},
    {"pitch", "N", "Elements from one row to the next (default: no padding)"},
    {"misalign", "N", "Elements by which the input starts past a 256-byte boundary (default 0)"},
    {"memory", "KIND", "device, or the whole trip from pinned or pageable host memory (default device)"},
    {"batch", "N", "Reduce N separate arrays of this shape in one call"},
    {"input", "FILE.npy", "Time these elements, which also give the type and the shape"},
    {"kernel", "KERNEL.json", "A kernel of your own, to tune beside the built-in ones"},
    {"operator", "FILE", "The header of an operator of your own, which --op then names"},
});

using WorkloadFields = std::map<std::string, std::string>;

inline constexpr u64 max_elements = u64{1} << 48;
inline constexpr u64 max_batch = 65536;

// One dimension of the shape runs over `sizes`.
struct SizeRange {
  size_t dimension = 0;
  Range sizes;
};

struct Request {
  harness::Workload workload;  // At the largest size, if there is a range.
  std::optional<SizeRange> range;
  std::vector<Config> configs;  // If there are any, they take the place of the run's space.
  Axes kernel_axes;             // What the spec of a user's kernel gives.
};

std::string parse_operator(std::string_view text);

// Throws InputError for a bad value, and for values that do not go together.
Request parse_request(const WorkloadFields& fields);

// Such as rows/argmax/f16/32x128256, segments/sum/f32/1024/uniform:0:15/misalign=1, or
// tensor/sum/f32/8x64x56/axes=0,2.
std::string workload_name(const harness::Workload& workload);

}  // namespace redtune::tuner
