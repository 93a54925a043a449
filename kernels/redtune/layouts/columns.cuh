// The columns kernel: one result for each column of a matrix. A thread owns a few neighbouring columns and
// walks down them, with an accumulator for each. block.x runs along a row, so that a warp's loads coalesce,
// and block.y and z run down the matrix. grid.x takes tiles of columns, and grid.y divides the rows among
// *workers*.
//
//   The thread (x, y) that reads each vector, with 2 x 2 threads a block and two loads a batch:
//
//                  |   blockIdx.x = 0    |   blockIdx.x = 1    |
//     columns      |  0 to 3  |  4 to 7  | 8 to 11  | 12 to 15 |
//     rows 0, 2    |  (0, 0)  |  (1, 0)  |  (0, 0)  |  (1, 0)  |  worker 0
//     rows 1, 3    |  (0, 1)  |  (1, 1)  |  (0, 1)  |  (1, 1)  |
//     rows 4, 6    |  (0, 0)  |  (1, 0)  |  (0, 0)  |  (1, 0)  |  worker 1
//     rows 5, 7    |  (0, 1)  |  (1, 1)  |  (0, 1)  |  (1, 1)  |
//     rows 8, 10   |  (0, 0)  |  (1, 0)  |  (0, 0)  |  (1, 0)  |  worker 0 again
//
// A block then combines its threads' states in shared memory, column by column. If there are several workers,
// they post those partials in slots, and the last blocks of grid.y, the *collectors*, only gather them.
//
// A matrix narrower than a tile is read as if `merged_rows` of its rows were one long row, so that no
// lane idles. Misaligned rows are still read by aligned vectors: the plan makes all the rows of one thread
// equally far from alignment, so the columns that it owns are merely shifted by that much, or *staggered*.
#pragma once

#include "redtune/combine/trees.cuh"
#include "redtune/finish/slots.cuh"
#include "redtune/load/columns.cuh"

namespace redtune::detail {

// An array of states in shared memory, permuted within each aligned run of `Run`. Threads that each write a
// run would otherwise conflict on the same few banks.
template <class State, u32 Run>
struct Swizzled {
  static constexpr u32 bank_row = 128 / lesser<u32>(sizeof(State) & -sizeof(State), vector_bytes);

  REDTUNE_DEVICE State& operator[](u32 i) const { return dynamic_shared<State>()[i ^ (i / bank_row % Run)]; }
};

// Divides by one multiplication, which is exact while both numbers are below 2^15. When registers are short,
// the compiler would otherwise repeat a full division in every iteration of a loop.
class SmallDivisor {
 public:
  REDTUNE_DEVICE explicit SmallDivisor(u32 divisor) : reciprocal_((1U << 31) / divisor + 1) {}
  REDTUNE_DEVICE u32 of(u32 dividend) const {
    return static_cast<u32>(u64{2 * dividend} * reciprocal_ >> 32);
  }

 private:
  u32 reciprocal_;
};

// The fan-in of the block's tree. Each level costs a barrier, and a narrow matrix has a deep tree in its
// workers and another in its collector.
inline constexpr u32 column_ways = 4;

// Gathers the workers' slots into a few rows of `states`, and returns how many rows. Each worker has posted a
// row of `count` slots, and those rows are `stride` apart.
template <class Op, class States>
REDTUNE_DEVICE u32 gather_columns(const Op& op, States states, Slot<StateOf<Op>>* slots, u32 count,
                                  u32 stride, u32 workers, Block block) {
  const u32 readers = lesser(block.threads / count, workers);
  const u32 reader = block.rank / count;
  if (reader < readers) {
    states[block.rank] = gather<column_polls(sizeof(StateOf<Op>))>(
        op, op.identity(), slots + block.rank % count, workers, reader, readers, stride);
  }
  return readers;
}

template <Load L, int Unroll, class T, class Op>
REDTUNE_DEVICE void reduce_columns(const Args& args, const Op& op, Block block) {
  using State = StateOf<Op>;
  constexpr u32 owned = thread_columns(L, sizeof(T), sizeof(State));
  using Reader = RowReader<T, owned, L == Load::column_vector>;
  const Swizzled<State, owned> shared;
  const u32 merged_rows = args.tile;
  const u32 depth = blockDim.y * blockDim.z;
  const u32 tile_columns = column_tile(blockDim.x, owned, args.staggered);
  const auto slot_stride = static_cast<u32>(lesser<u64>(tile_columns, args.columns));
  const u32 workers = gridDim.y - args.collectors;
  const bool collects = blockIdx.y >= workers;

  REDTUNE_NO_UNROLL
  for (u64 tile = blockIdx.x; tile * tile_columns < args.columns; tile += gridDim.x) {
    u64 first_column = tile * tile_columns;
    auto width = static_cast<u32>(lesser<u64>(tile_columns, args.columns - first_column));
    auto* slots = reinterpret_cast<Slot<State>*>(args.zeroed) + tile * workers * slot_stride;
    u32 state_rows = depth * merged_rows;
    if (collects) {
      const u32 slice = (slot_stride + args.collectors - 1) / args.collectors;
      const u32 first = (blockIdx.y - workers) * slice;
      if (first >= width) return;
      first_column += first;
      width = lesser(slice, width - first);
      if (args.collectors > 1) {
        // One thread waits for the last worker first: if all of them polled meanwhile, they would slow the
        // workers down.
        if (block.rank == 0) await_slot(slots + u64{workers - 1} * slot_stride + first);
        __syncthreads();
      }
      state_rows = gather_columns(op, shared, slots + first, width, slot_stride, workers, block);
    } else {
      const u64 row = (u64{blockIdx.y} * depth * Unroll + block.row) * merged_rows;
      const u64 start = reinterpret_cast<u64>(args.input) + (row * args.pitch + first_column) * sizeof(T);
      const u32 skew = L == Load::column_vector ? start / sizeof(T) % owned : 0;
      const u32 own = threadIdx.x * owned - skew;  // Wraps if it starts in the tile before.
      if (own + skew < width * merged_rows + skew) {
        const ColumnCursor cursor{start + static_cast<int>(own) * sizeof(T),
                                  matrix_end<T>(args),
                                  args.pitch * (depth * merged_rows * sizeof(T)),
                                  static_cast<i64>(row),
                                  depth * merged_rows,
                                  workers};
        State states[owned];
        const SmallDivisor by_width(width);
        fold_columns<Reader, Unroll, T>(op, cursor, [&](int c) { return by_width.of(own + c); }, states);
        REDTUNE_UNROLL
        for (u32 c = 0; c < owned; ++c) {
          if (own + c < width * merged_rows) shared[block.row * width * merged_rows + own + c] = states[c];
        }
      }
    }
    __syncthreads();
    fold_rows<column_ways>(op, shared, state_rows, width, block);
    REDTUNE_NO_UNROLL
    for (u32 i = block.rank; i < width; i += block.threads) {
      if (collects || workers == 1) {
        emit(args, op, first_column + i, shared[i], args.rows);
      } else {
        post(slots + u64{blockIdx.y} * slot_stride + i, shared[i]);
      }
    }
    __syncthreads();
  }
}

}  // namespace redtune::detail
