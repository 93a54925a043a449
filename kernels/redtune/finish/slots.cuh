// Hands states from block to block without a fence. Each 64-bit word of a slot holds 32 bits of the state
// beside a ready flag, so whoever sees the flag has the bits. The reader zeroes the slot for the next launch.
//
// A block only ever waits for lower-numbered ones. Assuming that the GPU starts blocks in order, those are
// running or done, so the grid need not be resident all at once. CUDA does not promise that order, though
// CUB's single-pass scan relies on it too. Were it broken, the wait would trap and give no wrong result.
#pragma once

#include "redtune/block.cuh"

namespace redtune::detail {

inline constexpr u64 ready_flag = u64{1} << 32;

template <class State>
struct Slot {
  static constexpr int words = Words<State>::count;
  using Unit = Either<words % 2 == 0, WordPair, u64>;  // What one load or store moves.
  struct Image {
    u64 word[words];
  };

  Unit unit[sizeof(Image) / sizeof(Unit)];

  REDTUNE_DEVICE Image read(bool wanted) const {
    Slot copy;
    REDTUNE_UNROLL
    for (u32 i = 0; i < sizeof(Image) / sizeof(Unit); ++i) copy.unit[i] = load_relaxed(unit + i, wanted);
    return bit_cast<Image>(copy);
  }

  REDTUNE_DEVICE void write(const Image& image) {
    const auto copy = bit_cast<Slot>(image);
    REDTUNE_UNROLL
    for (u32 i = 0; i < sizeof(Image) / sizeof(Unit); ++i) store_relaxed(unit + i, copy.unit[i]);
  }
};

// Publishes a state for the block that gathers this slot.
template <class State>
REDTUNE_DEVICE void post(Slot<State>* slot, const State& state) {
  const auto words = Words<State>::of(state);
  typename Slot<State>::Image image;
  REDTUNE_UNROLL
  for (int i = 0; i < words.count; ++i) image.word[i] = ready_flag | words.word[i];
  slot->write(image);
}

// Brings slots into L2 early. With a cold cache, the first poll would otherwise wait for memory after
// everything else is done.
template <class State>
REDTUNE_DEVICE void prefetch_slots(const Slot<State>* slots, u64 count, Block block) {
  constexpr u32 sector_words = 4;
  REDTUNE_NO_UNROLL
  for (u64 i = block.rank * sector_words; i < count * Words<State>::count;
       i += block.threads * sector_words) {
    prefetch_to_l2(reinterpret_cast<const u64*>(slots) + i);
  }
}

// Waits for a slot, and leaves it as it is.
template <class State>
REDTUNE_DEVICE void await_slot(const Slot<State>* slot) {
  for (SpinWait spin; slot->read(true).word[0] == 0;) spin.wait();
}

// Waits for up to `Count` slots at once, adds them to `running` and clears them. They lie a multiple of
// `step`, and less than `reach`, past `first`.
template <int Count, class Op, class Run>
REDTUNE_DEVICE void take_slots(const Op& op, Run& running, Slot<StateOf<Op>>* first, u32 step, u32 reach) {
  using Payload = Words<StateOf<Op>>;
  Payload seen[Count];
  for (SpinWait spin;; spin.wait()) {
    u64 ready = ready_flag;
    REDTUNE_UNROLL
    for (u32 i = 0; i < Count; ++i) {
      const auto image = first[i * step].read(i == 0 || i * step < reach);
      REDTUNE_UNROLL
      for (int j = 0; j < Payload::count; ++j) {
        ready &= image.word[j];
        seen[i].word[j] = static_cast<u32>(image.word[j]);
      }
    }
    if (ready != 0) break;
  }
  REDTUNE_UNROLL
  for (u32 i = 0; i < Count; ++i) {
    if (i > 0 && i * step >= reach) break;
    first[i * step].write({});
    running.add(op, seen[i].value());
  }
}

// Gathers `count` slots, `stride` apart, with `readers` threads. Returns `state` combined with this reader's
// slots.
template <u32 LeastPolls = 1, class Op>
REDTUNE_DEVICE StateOf<Op> gather(const Op& op, const StateOf<Op>& state, Slot<StateOf<Op>>* slots, u32 count,
                                  u32 reader, u32 readers, u32 stride = 1) {
  if (reader >= count) return state;
  if (count <= readers) {
    Running<Op, false> pair{state};
    take_slots<1>(op, pair, slots + u64{reader} * stride, 0, 1);
    return pair.state();
  }
  Running<Op> running;
  running.start(op);
  running.add(op, state);
  constexpr u32 batch = greater(LeastPolls, slots_polled_together(sizeof(StateOf<Op>)));
  REDTUNE_NO_UNROLL
  for (u32 i = reader; i < count; i += readers * batch) {
    take_slots<batch>(op, running, slots + u64{i} * stride, readers * stride,
                      lesser(count - i, readers * batch) * stride);
  }
  return running.state();
}

}  // namespace redtune::detail
