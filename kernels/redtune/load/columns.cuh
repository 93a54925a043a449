// Folds a few columns in one thread. Rows are loaded as vectors and transposed into a pack for each column,
// so that operators keep their packed arithmetic.
#pragma once

#include "redtune/load/fetch.cuh"

namespace redtune::detail {

// Reads one thread's part of a row: `Groups` groups of `Width` neighbouring elements. The groups of a warp's
// lanes interleave, so that each load coalesces.
template <class T, int Width, bool Aligned, int Groups = 1, Cache C = Cache::keep>
struct RowReader {
  static constexpr int columns = Width * Groups;
  using Row = Pack<T, columns>;
  // Narrow elements at any address are cut out of three aligned words.
  static constexpr bool shifts = !Aligned && Width > 1;

  static REDTUNE_INLINE constexpr u32 offset_of(u32 column) {
    return column / Width * Width * warp_threads + column % Width;
  }
  // Bytes that a read may touch.
  static constexpr u32 reach = offset_of(columns - Width) * sizeof(T) + (shifts ? 12 : Width * sizeof(T));

  static REDTUNE_DEVICE Row read(u64 address, bool wanted) {
    Row row;
    if constexpr (Aligned) {
      row = load_if<C>(at_address<Row>(address), wanted);
    } else if constexpr (shifts) {
      const auto skew = 8 * static_cast<u32>(address);
      REDTUNE_UNROLL
      for (int unit = 0; unit < Row::units; unit += 2) {
        const u32* words = at_address<u32>(address & ~u64{3}) + unit * warp_threads;
        const u32 low = load_if<C>(words, wanted);
        const u32 middle = load_if<C>(words + 1, wanted);
        const u32 high = load_if<C>(words + 2, wanted);
        row.unit[unit] = __funnelshift_r(low, middle, skew);
        row.unit[unit + 1] = __funnelshift_r(middle, high, skew);
      }
    } else {
      REDTUNE_UNROLL
      for (int c = 0; c < columns; ++c)
        row.unit[c] = load_if<C>(at_address<T>(address) + offset_of(c), wanted);
    }
    return row;
  }
};

// One column of a batch of rows, as a pack. Narrow elements are transposed by byte permutes.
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
      // Two neighbouring columns share the two inner permutes.
      const u32 pairs = place < 2 ? 0x5140 : 0x7362;
      result.unit[i] = __byte_perm(__byte_perm(from[0].unit[unit], from[1].unit[unit], pairs),
                                   __byte_perm(from[2].unit[unit], from[3].unit[unit], pairs),
                                   0x5410 + 0x2222 * (place % 2));
    } else if constexpr (sizeof(T) == 2) {
      result.unit[i] = __byte_perm(from[0].unit[unit], from[1].unit[unit], 0x5410 + 0x2222 * place);
    } else {
      result.unit[i] = from[0].unit[unit];
    }
  }
  return result;
}

// A thread's position as it walks down a matrix. It counts in addresses, so that one comparison with `end`
// detects both the last row and a read that would pass the matrix's end.
struct ColumnCursor {
  u64 address;
  u64 end;
  u64 step_bytes;  // Between the rows of a batch.
  i64 row;
  u32 row_step;
  u32 blocks;  // Blocks that take batches in turn.
};

// Folds this thread's rows into one state for each column. `row_shift(column)` is added to that column's row
// numbers, which differ where several rows are read as one.
template <class Reader, int Unroll, class T, class Op, class RowShift>
REDTUNE_DEVICE void fold_columns(const Op& op, ColumnCursor at, RowShift row_shift,
                                 StateOf<Op> (&states)[Reader::columns]) {
  constexpr int columns = Reader::columns;
  typename Reader::Row rows[Unroll];
  const auto address_of = [&](u32 i) { return at.address + i * at.step_bytes; };
  const auto readable = [&](u32 i) { return address_of(i) + Reader::reach <= at.end; };
  const auto advance = [&] {
    at.address += at.step_bytes * Unroll * at.blocks;
    at.row += i64{at.row_step} * Unroll * at.blocks;
  };

  Accumulator<Op, T, Unroll> accumulators[columns];
  REDTUNE_UNROLL
  for (auto& accumulator : accumulators) accumulator.start(op);
  REDTUNE_NO_UNROLL
  for (; readable(Unroll - 1); advance()) {
    REDTUNE_UNROLL
    for (u32 i = 0; i < Unroll; ++i) rows[i] = Reader::read(address_of(i), true);
    REDTUNE_UNROLL
    for (int c = 0; c < columns; ++c)
      accumulators[c].add(op, column_of(rows, c), at.row + row_shift(c), at.row_step);
  }

  u32 count = 0;  // Of the last, partial batch.
  REDTUNE_UNROLL
  for (u32 i = 0; i < Unroll - 1; ++i) {
    rows[i] = Reader::read(address_of(i), readable(i));
    count += readable(i) ? 1 : 0;
  }
  rows[Unroll - 1] = {};
  REDTUNE_UNROLL
  for (int c = 0; c < columns; ++c)
    states[c] = fold_last(op, accumulators[c], column_of(rows, c), count, at.row + row_shift(c), at.row_step);

  // The last rows are read element by element, since a vector would pass the matrix's end.
  REDTUNE_NO_UNROLL
  while (address_of(count) < at.end) {
    const auto address = [&](int c) { return address_of(count) + Reader::offset_of(c) * sizeof(T); };
    T last[columns];
    REDTUNE_UNROLL
    for (int c = 0; c < columns; ++c) last[c] = *at_address<T>(lesser<u64>(address(c), at.end - sizeof(T)));
    REDTUNE_UNROLL
    for (int c = 0; c < columns; ++c) {
      const auto state = lift(op, last[c], at.row + count * at.row_step + row_shift(c));
      if (address(c) < at.end) states[c] = op.combine(states[c], state);
    }
    count = (count + 1) % Unroll;
    if (count == 0) advance();
  }
}

// The address past a matrix's last element.
template <class T>
REDTUNE_DEVICE u64 matrix_end(const Args& args) {
  if (args.rows == 0) return 0;
  return reinterpret_cast<u64>(args.input) + ((args.rows - 1) * args.pitch + args.columns) * sizeof(T);
}

}  // namespace redtune::detail
