// Folds one thread's batches of a tensor. Finding a batch takes a division for each dimension, so a batch has
// many loads to spread that cost.
#pragma once

#include "redtune/load/columns.cuh"
#include "redtune/load/span.cuh"
#include "redtune/tensor_args.hpp"

namespace redtune::detail {

struct Location {
  u64 offset_bytes;  // Wraps where a stride is negative.
  u64 place;
  u64 along_batch;  // The value of TensorArgs::batch_digit.
};

// Splits an output's or a batch's number into the digits [first, end), and returns where in memory it lies.
REDTUNE_DEVICE Location locate(const TensorArgs& args, u32 first, u32 end, u64 number) {
  Location location{};
  REDTUNE_NO_UNROLL
  for (u32 i = first; i < end; ++i) {
    const Digit& digit = args.digits[i];
    u64 value = number;
    if (i + 1 < end) {
      // The quotient may be one too low.
      number = __umul64hi(number, digit.reciprocal);
      value -= number * digit.extent;
      if (value >= digit.extent) {
        value -= digit.extent;
        ++number;
      }
    }
    location.offset_bytes += value * static_cast<u64>(digit.stride_bytes);
    location.place += value * digit.place_step;
    if (i == args.batch_digit) location.along_batch = value;
  }
  return location;
}

template <class T, int N>
REDTUNE_DEVICE Pack<T, N> pack_of(const T (&elements)[N]) {
  using Packed = Pack<T, N>;
  Packed pack{};
  REDTUNE_UNROLL
  for (u32 i = 0; i < N; ++i) {
    if constexpr (Packed::packed) {
      pack.unit[i / Packed::per_unit] |= u32{bit_cast<typename Packed::Bits>(elements[i])}
                                         << i % Packed::per_unit * 8 * sizeof(T);
    } else {
      pack.unit[i] = elements[i];
    }
  }
  return pack;
}

// Folds batches of N elements, or of packs of N. An accumulator needs rising indices, and they rise only
// within a batch. So each batch gets a new one, unless the operator's accumulator takes partial packs in any
// order.
template <class Op, class T, int N>
struct BatchFold {
  static constexpr bool keeps_accumulator = has<probe::AddSome, Accumulator<Op, T, N>>;
  Either<keeps_accumulator, Accumulator<Op, T, N>, Running<Op>> total;

  REDTUNE_DEVICE void add_elements(const Op& op, const Pack<T, N>& pack, u32 count, i64 index, i64 step) {
    if constexpr (keeps_accumulator) {
      total.add_some(pack, count);
    } else {
      Accumulator<Op, T, N, false> batch;
      batch.start(op);
      const auto whole = [&] {
        batch.add(op, pack, index, step);
        return batch.state(step);
      };
      total.add(op, count < N ? fold_last(op, batch, pack, count, index, step) : whole());
    }
  }

  template <int Unroll>
  REDTUNE_DEVICE void add_vectors(const Op& op, const Pack<T, N> (&packs)[Unroll], u32 count, i64 index,
                                  i64 step) {
    const auto exists = [&](u32 i) { return i == 0 || i < count; };
    const auto index_of = [&](u32 i) { return index + i * step; };
    if constexpr (keeps_accumulator) {
      add_packs(op, total, packs, exists, index_of);
    } else {
      Accumulator<Op, T, N, false> batch;
      batch.start(op);
      add_packs(op, batch, packs, exists, index_of);
      total.add(op, batch.state(1));
    }
  }

  REDTUNE_DEVICE StateOf<Op> state() const {
    if constexpr (keeps_accumulator) {
      return total.state(1);
    } else {
      return total.state();
    }
  }
};

// Folds every `step`th batch from `batch` on, for the outputs whose first element is at `address`.
template <Load L, int Unroll, class T, class Op, u32 Owned>
REDTUNE_DEVICE void fold_batches(const TensorArgs& args, const Op& op, u64 address, u64 batch, u64 step,
                                 StateOf<Op> (&states)[Owned]) {
  constexpr int n = L == Load::tensor_runs ? pack_elements(sizeof(T)) : Owned;
  using Unit = Either<L == Load::tensor_scalars, T, Pack<T, n>>;
  BatchFold<Op, T, L == Load::tensor_runs ? n : Unroll> folds[Owned];
  REDTUNE_UNROLL
  for (auto& fold : folds) fold.total.start(op);
  REDTUNE_NO_UNROLL
  for (; batch < args.batches; batch += step) {
    const Location at = locate(args, args.kept_digits, args.digit_count, batch);
    const u32 count = args.batch_loads - (at.along_batch < args.full_batches ? 0 : 1);
    const auto index = static_cast<i64>(at.place);
    const auto index_step = static_cast<i64>(args.load_index_step);
    Unit loaded[Unroll];
    u64 next = address + at.offset_bytes;
    REDTUNE_UNROLL
    for (u32 i = 0; i < Unroll; ++i, next += static_cast<u64>(args.load_stride_bytes))
      loaded[i] = load_if(at_address<Unit>(next), i < count);

    if constexpr (L == Load::tensor_scalars) {
      folds[0].add_elements(op, pack_of(loaded), count, index, index_step);
    } else if constexpr (L == Load::tensor_columns) {
      REDTUNE_UNROLL
      for (u32 c = 0; c < Owned; ++c)
        folds[c].add_elements(op, column_of(loaded, c), count, index, index_step);
    } else {
      folds[0].add_vectors(op, loaded, count, index, index_step);
    }
  }
  REDTUNE_UNROLL
  for (u32 c = 0; c < Owned; ++c) states[c] = folds[c].state();
}

}  // namespace redtune::detail
