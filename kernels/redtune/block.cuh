// A thread's position in its block, and how results are written.
#pragma once

#include "redtune/args.hpp"
#include "redtune/intrinsics.cuh"
#include "redtune/operators/extremes.hpp"

namespace redtune::detail {

// A block of any shape, flattened in the order in which the hardware forms warps.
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
REDTUNE_DEVICE R with_zeroed_padding(const R& result) {
  return result;
}

// A result with its padding zeroed: a partly written sector costs a read from memory, and initcheck reports
// it.
template <class T>
REDTUNE_DEVICE ArgResult<u64> with_zeroed_padding(const ArgResult<T>& result) {
  u64 value = 0;
  memcpy(&value, &result.value, sizeof(T));
  return {value, result.index};
}

// Finishes a state that stands for `count` elements, and writes it as output number `place`.
template <class Op>
REDTUNE_DEVICE void emit(const Args& args, const Op& op, u64 place, const StateOf<Op>& state, u64 count) {
  auto result = with_zeroed_padding(finish(op, state, count));
  static_cast<decltype(result)*>(args.output)[place] = result;
}

// Writes the first `wanted` of N neighbouring outputs, by wide stores where it can.
template <int N, class Op>
REDTUNE_DEVICE void emit_run(const Args& args, const Op& op, u64 place, const StateOf<Op>* states, int wanted,
                             u64 count) {
  using Result = ResultOf<Op>;
  Result* output = static_cast<Result*>(args.output) + place;
  if constexpr (N > 1 && sizeof(Result) <= vector_bytes && is_power_of_two(sizeof(Result))) {
    using Run = Pack<u32, N * sizeof(Result) / 4>;
    if (wanted >= N && reinterpret_cast<u64>(output) % alignof(Run) == 0) {
      Run run;
      REDTUNE_UNROLL
      for (int i = 0; i < N; ++i) {
        const auto result = with_zeroed_padding(finish(op, states[i], count));
        memcpy(reinterpret_cast<char*>(run.unit) + i * sizeof(Result), &result, sizeof(Result));
      }
      *reinterpret_cast<Run*>(output) = run;
      return;
    }
  }
  REDTUNE_UNROLL
  for (int i = 0; i < N; ++i) {
    if (i < wanted) emit(args, op, place + i, states[i], count);
  }
}

// As emit, but writes the unfinished state if a later stage is to combine it with others.
template <class Op>
REDTUNE_DEVICE void emit_span(const Args& args, const Op& op, u64 place, const StateOf<Op>& state) {
  if (args.keep_state) {
    static_cast<StateOf<Op>*>(args.output)[place] = state;
  } else {
    emit(args, op, place, state, args.length);
  }
}

}  // namespace redtune::detail
