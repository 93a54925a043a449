// A table such as a generated header holds. Each row has its own length and its own block size, so that a
// test can choose a row and see whether it ran.
#pragma once

#include "redtune/config.hpp"

namespace redtune::test {

inline char this_gpu[256];  // Filled in when a test starts.

namespace length {
enum : u64 {
  other_gpu = 100000,
  only_refused,
  refused_then_legal,
  host,
  passes,
  partials_on_streams,
  slots_on_streams,
  atomic,
  cooperative,
  cluster,
  bulk,
  unlisted,
};
}

constexpr TunedRow sum_row(u64 columns, Config config, Layout layout = Layout::whole,
                           const char* gpu = this_gpu) {
  TunedRow row{gpu, layout, "sum", Type::f32, {1, 1000}, {columns, columns}, config, 0, "written by hand"};
  row.longest_segment = any_length;
  return row;
}

constexpr TunedRow argmax_row(Layout layout, Config config) {
  return {this_gpu, layout, "argmax", Type::f32, {1, 3}, {1, 3}, config, 0, "written by hand"};
}

inline constexpr u64 split_columns = 999;

struct Table {
  static constexpr TunedRow rows[] = {
      sum_row(length::other_gpu, {Variant::tagged, {96}}, Layout::whole, "Another GPU"),
      sum_row(length::only_refused, {Variant::sequential, {96}}),
      sum_row(length::refused_then_legal, {Variant::tagged, {64, 32}}),
      sum_row(length::refused_then_legal, {Variant::ticket, {7, 5, 3}, Grid::blocks(9)}),
      sum_row(length::host, {Variant::host_sum, {96}, Grid::blocks(9), 384}),
      sum_row(length::passes, {Variant::sequential, {100}, Grid::cover(), 400}),
      sum_row(length::partials_on_streams, {Variant::shuffle, {128}, Grid::blocks(9), 0, 3}),
      sum_row(length::slots_on_streams, {Variant::tagged, {160}, Grid::blocks(9), 0, 4}),
      sum_row(length::atomic, {Variant::atomic_block, {192}}),
      sum_row(length::cooperative, {Variant::cooperative, {224}, Grid::per_multiprocessor(1)}),
      sum_row(length::cluster, {Variant::cluster, {288}, Grid::blocks(19)}),
      sum_row(length::bulk, {Variant::bulk, {320}, Grid::blocks(3), 61440}),
      sum_row(split_columns, {Variant::rows_lanes, {32, 3}, Grid::cover(), 0, 2}, Layout::rows),
      sum_row(split_columns, {Variant::columns_unaligned, {32, 3}, Grid::blocks(64), 384, 2},
              Layout::columns),
      sum_row(split_columns, {Variant::segments_words, {96}, Grid::blocks(2), 3072, 2}, Layout::segments),
      argmax_row(Layout::whole, {Variant::tagged, {3}}),
      argmax_row(Layout::rows, {Variant::tagged, {3}}),
      argmax_row(Layout::columns, {Variant::columns_unaligned, {1, 3}, Grid::cover(), 36}),
  };
};

}  // namespace redtune::test
