// One result a column. block.x runs along a row and y·z down the matrix; grid.x takes tiles of columns, and
// grid.y shares out the rows. A matrix narrower than a tile is read as if Args::tile of its rows were one
// long row, so that no lane idles.
#pragma once

#include "redtune/combine/trees.cuh"
#include "redtune/finish/slots.cuh"
#include "redtune/load/columns.cuh"

namespace redtune::detail {

// Each level of a tree costs a barrier, and a narrow matrix has two deep trees.
inline constexpr u32 column_ways = 4;

// Adds the other blocks' `width` states, posted in rows of `stride` slots, to those in `states`.
template <class Op>
REDTUNE_DEVICE void gather_columns(const Op& op, StateOf<Op>* states, Slot<StateOf<Op>>* slots, u32 width,
                                   u32 stride, Block block) {
  const u32 others = gridDim.y - 1;
  const u32 readers = lesser(greater(block.threads / width, 1U), others);
  REDTUNE_NO_UNROLL
  for (u32 i = block.rank; i < readers * width; i += block.threads) {
    const u32 reader = i / width;
    states[i] = gather<column_polls>(op, reader == 0 ? states[i] : op.identity(), slots + i % width, others,
                                     reader, readers, stride);
  }
  __syncthreads();
  fold_rows<column_ways>(op, states, readers, width, block);
}

template <Load L, int Unroll, class T, class Op>
REDTUNE_DEVICE void reduce_columns(const Args& args, const Op& op, Block block) {
  using Reader = RowReader<L, T>;
  using State = StateOf<Op>;
  auto* shared = dynamic_shared<State>();
  const u32 fold = args.tile;
  const u32 depth = blockDim.y * blockDim.z;
  const u32 tile_columns = blockDim.x * Reader::columns;
  const u32 own = threadIdx.x * Reader::columns;
  const auto slot_stride = static_cast<u32>(lesser<u64>(tile_columns, args.columns));
  const u64 pitch = args.pitch * fold;
  const u64 end = args.rows == 0 ? 0 : (args.rows - 1) * args.pitch + args.columns;
  const u64 first_row = u64{blockIdx.y} * depth * Unroll + block.row;
  const bool gathers = blockIdx.y + 1 == gridDim.y;

  REDTUNE_NO_UNROLL
  for (u64 tile = blockIdx.x; tile * tile_columns < args.columns; tile += gridDim.x) {
    const u64 first_column = tile * tile_columns;
    const auto width = static_cast<u32>(lesser<u64>(tile_columns, args.columns - first_column));
    auto* slots = reinterpret_cast<Slot<State>*>(args.zeroed) + tile * (gridDim.y - 1) * slot_stride;
    if (gathers) prefetch_slots(slots, u64{gridDim.y - 1} * slot_stride, block);

    if (own < width * fold) {
      const Descent descent{first_row * pitch + first_column + own,
                            end,
                            depth * pitch,
                            static_cast<i64>(first_row * fold),
                            i64{depth} * fold,
                            gridDim.y};
      State states[Reader::columns];
      fold_columns<Reader, Unroll>(
          op, static_cast<const T*>(args.input), descent, [&](int c) { return (own + c) / width; }, states);
      REDTUNE_UNROLL
      for (u32 c = 0; c < Reader::columns; ++c) {
        if (own + c < width * fold) shared[block.row * width * fold + own + c] = states[c];
      }
    }
    __syncthreads();
    fold_rows<column_ways>(op, shared, depth * fold, width, block);
    if (gathers && gridDim.y > 1) gather_columns(op, shared, slots, width, slot_stride, block);
    REDTUNE_NO_UNROLL
    for (u32 i = block.rank; i < width; i += block.threads) {
      if (gathers) {
        emit(args, op, first_column + i, shared[i], args.rows);
      } else {
        post(slots + u64{blockIdx.y} * slot_stride + i, shared[i]);
      }
    }
    __syncthreads();
  }
}

}  // namespace redtune::detail
