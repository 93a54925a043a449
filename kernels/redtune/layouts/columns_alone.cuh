// The columns kernel for a matrix with few rows, or with so many columns that they fill the GPU. One thread
// reads its columns from top to bottom, so there is no shared memory and no barrier.
#pragma once

#include "redtune/load/columns.cuh"

namespace redtune::detail {

template <int Unroll, class T, class Op>
REDTUNE_DEVICE void reduce_columns_alone(const Args& args, const Op& op, Block block) {
  constexpr u32 owned = thread_columns(Load::column_alone, sizeof(T), sizeof(StateOf<Op>));
  constexpr u32 width = thread_columns(Load::column_unaligned, sizeof(T), sizeof(StateOf<Op>));
  using Reader = RowReader<T, width, false, owned / width, Cache::stream>;
  const u64 tile_columns = block.threads * owned;
  REDTUNE_NO_UNROLL
  for (u64 column = blockIdx.x * tile_columns + (block.warp() * warp_threads * owned + block.lane() * width);
       column < args.columns; column += gridDim.x * tile_columns) {
    const u64 start = reinterpret_cast<u64>(args.input) + column * sizeof(T);
    StateOf<Op> states[owned];
    fold_columns<Reader, Unroll, T>(
        op, {start, matrix_end<T>(args), args.pitch * sizeof(T), 0, 1, 1}, [](int) { return 0; }, states);
    const auto left = static_cast<int>(lesser<u64>(args.columns - column, 1U << 30));
    REDTUNE_UNROLL
    for (u32 c = 0; c < owned; c += width) {
      const auto place = static_cast<int>(Reader::offset_of(c));
      emit_run<width>(args, op, column + place, states + c, left - place, args.rows);
    }
  }
}

}  // namespace redtune::detail
