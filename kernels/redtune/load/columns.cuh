// Folds a few neighbouring columns in one thread. Rows are loaded as vectors and turned into a pack for
// each column, so that operators keep their packed arithmetic.
#pragma once

#include "redtune/block.cuh"

namespace redtune::detail {

// Reads `Columns` neighbouring elements.
template <Load L, class T>
struct RowReader {
  static constexpr int columns = thread_columns(L, sizeof(T));
  using Row = Pack<T, columns>;
  // Narrow elements at any address are cut out of three aligned words.
  static constexpr bool shifts = L == Load::column_unaligned && columns > 1;
  static constexpr u32 reach = shifts ? 12 / sizeof(T) : columns;  // Elements that a read may touch.

  static REDTUNE_DEVICE Row read(const T* data, bool wanted) {
    if constexpr (shifts) {
      const auto skew = static_cast<u32>(reinterpret_cast<u64>(data) % 4);
      const auto* words = reinterpret_cast<const u32*>(reinterpret_cast<const char*>(data) - skew);
      const u32 low = load_if(words, wanted);
      const u32 middle = load_if(words + 1, wanted);
      const u32 high = load_if(words + 2, wanted);
      return {{__funnelshift_r(low, middle, 8 * skew), __funnelshift_r(middle, high, 8 * skew)}};
    } else {
      return load_if(reinterpret_cast<const Row*>(data), wanted);
    }
  }
};

template <class T, int Columns, int Rows>
REDTUNE_DEVICE Pack<T, Rows> column_of(const Pack<T, Columns> (&rows)[Rows], int column) {
  using Column = Pack<T, Rows>;
  const int unit = column / Pack<T, Columns>::per_unit;
  const auto place = static_cast<u32>(column % Pack<T, Columns>::per_unit);
  Column result;
  REDTUNE_UNROLL
  for (int i = 0; i < Column::units; ++i) {
    const auto* from = rows + i * Column::per_unit;
    if constexpr (sizeof(T) == 1) {
      const u32 pair = 0x40 + 0x11 * place;
      result.unit[i] = __byte_perm(__byte_perm(from[0].unit[unit], from[1].unit[unit], pair),
                                   __byte_perm(from[2].unit[unit], from[3].unit[unit], pair), 0x5410);
    } else if constexpr (sizeof(T) == 2) {
      result.unit[i] = __byte_perm(from[0].unit[unit], from[1].unit[unit], 0x5410 + 0x2222 * place);
    } else {
      result.unit[i] = from[0].unit[unit];
    }
  }
  return result;
}

// A thread's way down a matrix. Places count elements from the matrix's start, so that one comparison with
// `end` finds both the last row and a read that would pass it.
struct Descent {
  u64 place;
  u64 end;
  u64 place_step;  // Between the rows of a batch.
  i64 row;
  i64 row_step;
  u32 turns;  // Blocks that take batches in turn.
};

// Leaves one state a column. `row_shift(column)` is what to add to that column's row numbers.
template <class Reader, int Unroll, class Op, class T, class RowShift>
REDTUNE_DEVICE void fold_columns(const Op& op, const T* input, Descent at, RowShift row_shift,
                                 StateOf<Op> (&states)[Reader::columns]) {
  constexpr int columns = Reader::columns;
  typename Reader::Row rows[Unroll];
  const auto readable = [&](int i) { return at.place + i * at.place_step + Reader::reach <= at.end; };
  const auto advance = [&] {
    at.place += at.place_step * Unroll * at.turns;
    at.row += at.row_step * Unroll * at.turns;
  };

  Accumulator<Op, T, Unroll> accumulators[columns];
  REDTUNE_UNROLL
  for (auto& accumulator : accumulators) accumulator.start(op);
  REDTUNE_NO_UNROLL
  for (; readable(Unroll - 1); advance()) {
    REDTUNE_UNROLL
    for (int i = 0; i < Unroll; ++i) rows[i] = Reader::read(input + at.place + i * at.place_step, true);
    REDTUNE_UNROLL
    for (int c = 0; c < columns; ++c)
      accumulators[c].add(op, column_of(rows, c), at.row + row_shift(c), at.row_step);
  }
  REDTUNE_UNROLL
  for (int c = 0; c < columns; ++c) states[c] = accumulators[c].state(at.row_step);
  if (at.place >= at.end) return;

  // The last, partial batch. Its loads still go together; then rows move up through rows[0], which keeps
  // this code short.
  ShortRun<Op> runs[columns];
  REDTUNE_UNROLL
  for (int c = 0; c < columns; ++c) {
    runs[c].start(op);
    runs[c].add(op, states[c]);
  }
  REDTUNE_NO_UNROLL
  for (; at.place < at.end; advance()) {
    REDTUNE_UNROLL
    for (int i = 0; i < Unroll; ++i)
      rows[i] = Reader::read(input + at.place + i * at.place_step, readable(i));
    REDTUNE_NO_UNROLL
    for (int i = 0; i < Unroll && at.place + i * at.place_step < at.end; ++i) {
      const u64 place = at.place + i * at.place_step;
      const auto add = [&](int c, T x) {
        runs[c].add(op, lift(op, x, at.row + i * at.row_step + row_shift(c)));
      };
      if (readable(i)) {
        REDTUNE_UNROLL
        for (int c = 0; c < columns; ++c) add(c, rows[0][c]);
      } else {
        T last[columns];
        REDTUNE_UNROLL
        for (int c = 0; c < columns; ++c) last[c] = input[lesser(place + c, at.end - 1)];
        REDTUNE_UNROLL
        for (int c = 0; c < columns; ++c) {
          if (place + c < at.end) add(c, last[c]);
        }
      }
      REDTUNE_UNROLL
      for (int j = 1; j < Unroll; ++j) rows[j - 1] = rows[j];
    }
  }
  REDTUNE_UNROLL
  for (int c = 0; c < columns; ++c) states[c] = runs[c].state();
}

}  // namespace redtune::detail
