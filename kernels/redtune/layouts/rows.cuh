// The rows kernel: one result for each row, where a row needs no more than a block. A group of block.x
// threads takes a row, so a block works on y·z rows at once. Blocks stride over tiles of `tile_rows`
// rows.
#pragma once

#include "redtune/combine/shuffle.cuh"
#include "redtune/layouts/segment_shares.cuh"
#include "redtune/load/staged.cuh"

namespace redtune::detail {

// Combines the states of each row's thread group and writes the result. It has barriers, so every thread of
// the block must call it, whether or not its row exists.
template <class Op>
REDTUNE_DEVICE void finish_row(const Args& args, const Op& op, StateOf<Op> state, u64 row, u64 count,
                               bool exists, Block block) {
  state = combine_lanes(op, state, blockDim.x);
  if (blockDim.x > warp_threads) {
    state = combine_warps<0>(op, state, block, blockDim.x / warp_threads, threadIdx.x < warp_threads);
    __syncthreads();
  }
  if (exists && threadIdx.x == 0) emit(args, op, row, state, count);
}

// Reads rows straight from global memory. With `Ragged` the rows are segments: that spares the search of
// segments.cuh, but one long segment delays its whole block.
template <bool Ragged, int N, int Unroll, class T, class Op>
REDTUNE_DEVICE void reduce_rows(const Args& args, const Op& op, Block block) {
  const u32& tile_rows = args.tile;
  REDTUNE_NO_UNROLL
  for (u64 first = u64{blockIdx.x} * tile_rows; first < args.rows; first += u64{gridDim.x} * tile_rows) {
    const u64 row = first + block.row;
    const bool exists = row < args.rows;
    u64 begin = row * args.pitch;
    u64 count = exists ? args.columns : 0;
    if constexpr (Ragged) {
      const Offsets offsets{args.offsets, args.offset_bytes};
      begin = offsets[lesser(row, args.rows)];
      const u64 end = offsets[lesser(row + 1, args.rows)];
      count = begin <= end && end <= args.columns ? end - begin : 0;  // Bad offsets make an empty segment.
    }
    const Span<T> span{static_cast<const T*>(args.input) + begin, count, 0};
    const auto state = fold_span<N, Unroll>(op, span, {threadIdx.x, blockDim.x, 0, 1});
    finish_row(args, op, state, row, count, exists, block);
  }
}

// Copies a tile of rows into shared memory as one contiguous run, and reduces them there. Read one by one,
// short or misaligned rows would waste most of each load.
template <class T, class Op>
REDTUNE_DEVICE void reduce_staged_rows(const Args& args, const Op& op, Block block) {
  constexpr u32 n = pack_elements(sizeof(T));
  T* shared = dynamic_shared<T>();
  const auto pitch = static_cast<u32>(args.pitch);
  const auto columns = static_cast<u32>(args.columns);
  const u32 band_rows = blockDim.y * blockDim.z;
  const u32 longest_run = pitch % n == 0 ? max_short_piece<T> : max_piece_by_words<T>;
  const u32& tile_rows = args.tile;
  REDTUNE_NO_UNROLL
  for (u64 first = u64{blockIdx.x} * tile_rows; first < args.rows; first += u64{gridDim.x} * tile_rows) {
    const T* global = static_cast<const T*>(args.input) + first * args.pitch;
    const auto rows = static_cast<u32>(lesser<u64>(args.rows - first, tile_rows));
    const u32 start = address_in_elements(global) % n;
    stage(shared + start, global, (rows - 1) * pitch + columns, block);
    const auto fold_alone = [&](u32 count) {
      REDTUNE_NO_UNROLL
      for (u32 row = block.row; row < rows; row += band_rows)
        emit(args, op, first + row, fold_run<false>(op, Piece<T>{shared, start + row * pitch, count, 0}),
             count);
    };
    if (blockDim.x == 1 && columns < run_pack<T, false>) {
      fold_alone(columns % run_pack<T, false>);  // Shows the compiler that there is no whole pack.
    } else if (blockDim.x == 1 && columns <= longest_run) {
      fold_alone(columns);
    } else {
      const u32 part = (columns + blockDim.x - 1) / blockDim.x;
      const bool by_vectors = (start | pitch | columns) % n == 0 || part > longest_run;
      const u32 before = lesser(threadIdx.x * part, columns);
      REDTUNE_NO_UNROLL
      for (u32 band = 0; band < rows; band += band_rows) {
        const u32 row = band + block.row;
        const Piece<T> piece{shared, start + row * pitch, row < rows ? columns : 0, 0};
        const Piece<T> run{shared, piece.first + before, row < rows ? lesser(part, columns - before) : 0,
                           before};
        const auto state =
            by_vectors ? fold_piece(op, piece, threadIdx.x, blockDim.x) : fold_run<false>(op, run);
        finish_row(args, op, state, first + row, columns, row < rows, block);
      }
    }
    __syncthreads();
  }
}

}  // namespace redtune::detail
