// What to reduce: memory in one of the five layouts. Pitches and strides count elements.
#pragma once

#include <type_traits>

#include "redtune/view.hpp"

namespace redtune {

template <Layout L, class T>
struct Input {
  const T* data;
  u64 rows;  // As in Problem.
  u64 columns;
  u64 pitch;
  const void* offsets = nullptr;
  u32 offset_bytes = 0;
  u64 promised_longest = 0;
};

template <class T>
struct Input<Layout::tensor, T> {
  const T* data;
  View view;
  static constexpr const void* offsets = nullptr;
};

// One result.
template <class T>
Input<Layout::whole, T> whole(const T* data, u64 count) {
  return {data, 1, count, count};
}

// One result from a 2-D array. Indices count as if it had no padding.
template <class T>
Input<Layout::whole, T> whole(const T* data, u64 rows, u64 columns, u64 pitch) {
  const bool flat = rows <= 1 || pitch == columns || columns == 0;
  const bool wraps = columns > 0 && rows > ~u64{0} / columns;  // Kept as it is, for reduce to refuse.
  if (flat && !wraps) return whole(data, rows * columns);
  return {data, rows, columns, pitch};
}

// One result a row.
template <class T>
Input<Layout::rows, T> rows(const T* data, u64 rows, u64 columns, u64 pitch) {
  return {data, rows, columns, pitch};
}

template <class T>
Input<Layout::rows, T> rows(const T* data, u64 rows, u64 columns) {
  return {data, rows, columns, columns};
}

// One result a column.
template <class T>
Input<Layout::columns, T> columns(const T* data, u64 rows, u64 columns, u64 pitch) {
  return {data, rows, columns, pitch};
}

template <class T>
Input<Layout::columns, T> columns(const T* data, u64 rows, u64 columns) {
  return {data, rows, columns, columns};
}

// One result for each of `count` segments [offsets[i], offsets[i + 1]). The count + 1 offsets lie on the same
// side as the data; they must not decrease, nor pass `elements`.
// A `longest` other than 0 promises that no segment has more elements, which allows faster kernels. A broken
// promise costs time, and changes no result beyond its rounding.
template <class T, class Offset>
Input<Layout::segments, T> segments(const T* data, u64 elements, const Offset* offsets, u64 count,
                                    u64 longest = 0) {
  static_assert(std::is_integral_v<Offset> && sizeof(Offset) >= 4, "offsets must be 32- or 64-bit integers");
  return {data, count, elements, elements, offsets, sizeof(Offset), longest};
}

// One result for each position along the axes that are not listed, in C order. `data` is the element whose
// indices are all 0. If a call refuses the input, `flaw_in(input.view)` says why.
template <class T>
Input<Layout::tensor, T> tensor(const T* data, const Numbers& shape, const Numbers& strides,
                                const Numbers& axes) {
  return {data, {shape, strides, axes}};
}

// Of a contiguous array in C order.
template <class T>
Input<Layout::tensor, T> tensor(const T* data, const Numbers& shape, const Numbers& axes) {
  return {data, {shape, {}, axes}};
}

}  // namespace redtune
