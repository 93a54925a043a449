// Where a thread stands in its block, and how a finished state leaves the kernel.
#pragma once

#include "redtune/args.hpp"
#include "redtune/intrinsics.cuh"
#include "redtune/operators/extremes.hpp"

namespace redtune::detail {

// Any dim3, flattened in the order in which the hardware forms warps.
struct Block {
  u32 rank;
  u32 threads;
  u32 row;  // y and z together.

  REDTUNE_DEVICE u32 lane() const { return rank % warp_threads; }
  REDTUNE_DEVICE u32 warp() const { return rank / warp_threads; }
  REDTUNE_DEVICE u32 warps() const { return (threads + warp_threads - 1) / warp_threads; }
};

REDTUNE_DEVICE Block this_block() {
  const u32 row = threadIdx.z * blockDim.y + threadIdx.y;
  return {row * blockDim.x + threadIdx.x, blockDim.x * blockDim.y * blockDim.z, row};
}

// A value as the 32-bit words that a shuffle or a slot carries.
template <class T>
struct Words {
  static constexpr int count = slot_words(sizeof(T));
  u32 word[count];

  static REDTUNE_DEVICE Words of(const T& value) {
    Words words{};
    memcpy(words.word, &value, sizeof(T));
    return words;
  }
  REDTUNE_DEVICE T value() const {
    T value;
    memcpy(static_cast<void*>(&value), word, sizeof(T));
    return value;
  }
};

template <class R>
REDTUNE_DEVICE void store_result(R* output, const R& result) {
  *output = result;
}

// Writes the padding too: a partly written sector costs a read from memory, and upsets initcheck.
template <class T>
REDTUNE_DEVICE void store_result(ArgResult<T>* output, const ArgResult<T>& result) {
  u64 value = 0;
  memcpy(&value, &result.value, sizeof(T));
  *reinterpret_cast<u64*>(output) = value;
  output->index = result.index;
}

// Writes output `place`, which reduced `count` elements.
template <class Op>
REDTUNE_DEVICE void emit(const Args& args, const Op& op, u64 place, const StateOf<Op>& state, u64 count) {
  store_result(static_cast<ResultOf<Op>*>(args.output) + place, finish(op, state, count));
}

// The same for a span, whose state may be wanted unfinished.
template <class Op>
REDTUNE_DEVICE void emit_span(const Args& args, const Op& op, u64 place, const StateOf<Op>& state) {
  if (args.keep_state) {
    static_cast<StateOf<Op>*>(args.output)[place] = state;
  } else {
    emit(args, op, place, state, args.length);
  }
}

}  // namespace redtune::detail
