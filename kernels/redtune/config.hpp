// A config, and the rows of a generated header. Plain C++17 data with no CUDA in it.
#pragma once

#include "redtune/tensor.hpp"
#include "redtune/variants.hpp"

namespace redtune {

enum class Layout { whole, rows, columns, segments, tensor };

// Where the input lies.
enum class Memory { device, pinned, pageable };

enum class Type { f16, bf16, f32, f64, i8, u8, i16, u16, i32, u32, i64, u64, other };

struct Dim3 {
  u32 x = 1;
  u32 y = 1;
  u32 z = 1;
};

constexpr u64 volume(Dim3 extent) { return u64{extent.x} * extent.y * extent.z; }

// How many blocks to launch on each stream. The plan never launches a block that has no work.
struct Grid {
  enum class Rule { blocks, per_multiprocessor, cover, resident };
  Rule rule = Rule::cover;
  u32 count = 0;

  static constexpr Grid blocks(u32 count) { return {Rule::blocks, count}; }
  static constexpr Grid per_multiprocessor(u32 count) { return {Rule::per_multiprocessor, count}; }
  static constexpr Grid cover() { return {Rule::cover, 0}; }
  static constexpr Grid resident() { return {Rule::resident, 1}; }  // As many as the GPU holds at once.
};

struct Config {
  Variant variant = Variant::tagged;
  Dim3 block;
  Grid grid;
  u32 shared_bytes = 0;
  u32 streams = 1;
  u32 chunk_bytes = 0;  // Host data: how much a stream copies and reduces at a time; 0 for the default.
};

// Both ends included.
struct Range {
  u64 min = 0;
  u64 max = 0;
};

// Whether every row of a matrix starts on a 16-byte boundary.
enum class Alignment { any, aligned, unaligned };

// TunedRow::longest_segment of a config that keeps up with the default whatever the lengths.
inline constexpr u64 any_length = ~u64{0};

// One row of a generated header. The first row that matches a call, and whose config can take it, is used.
// `rows` and `columns` bound the fields of the same names in Problem.
struct TunedRow {
  const char* gpu;  // cudaDeviceProp::name
  Layout layout;
  const char* op;
  Type type;
  Range rows;
  Range columns;
  Config config;
  double time_us;
  const char* origin;  // "measured" or "replayed", and the workload it was timed on
  Memory memory = Memory::device;
  // For a batch, `rows` bounds the number of arrays, and `columns` their longest and mean length.
  bool batch = false;
  u64 pitch = 0;  // Of the padded rows that it was tuned on; 0 if they had no padding.
  Alignment alignment = Alignment::any;
  u64 longest_segment = 0;  // The most that a call may promise; 0 if the lengths that suit it are not known.
  Tensor tensor = {};       // A row for a tensor matches only that one.
};

}  // namespace redtune
