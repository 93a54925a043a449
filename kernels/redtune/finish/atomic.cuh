// Finishes by atomics on one total. The total lives in zeroed scratch and not in the output, which then
// needs no clearing launch; the block with the last ticket moves it there.
#pragma once

#include "redtune/finish/ticket.cuh"
#include "redtune/operators/long_integer.hpp"

namespace redtune::detail {

template <class Op>
class AtomicTotal {
 public:
  using State = StateOf<Op>;

  REDTUNE_DEVICE AtomicTotal(const Args& args, const Op& op)
      : op_(op), words_(reinterpret_cast<Word*>(args.zeroed) + 1) {}

  REDTUNE_DEVICE void add(const State& state) const {
    if constexpr (adds && !is_float<State>) {
      atomicAdd(words_, static_cast<Word>(state));
    } else if constexpr (adds) {
      add_float(to_double(state));
    } else if constexpr (has<probe::Addend, Op> && is_long_integer<State>) {
      // The old low half tells what this addition carried.
      const Word low = state.half(0);
      const Word carry = atomicAdd(words_, low) + low < low ? 1 : 0;
      atomicAdd(words_ + 1, state.half(1) + carry);
    } else if constexpr (sizeof(State) <= sizeof(Word)) {
      compare_and_swap(state);
    } else {
      add_under_lock(state);
    }
  }

  // Leaves the scratch zero.
  REDTUNE_DEVICE State take() const {
    if constexpr (adds && !is_float<State>) {
      return static_cast<State>(atomicExch(words_, 0));
    } else if constexpr (adds) {
      return round_to<State>(bit_cast<double>(atomicExch(words_, 0)) +
                             bit_cast<double>(atomicExch(words_ + 1, 0)));
    } else {
      Stored stored;
      for (int i = 0; i < Stored::count; ++i) stored.word[i] = atomicExch(words_ + i, 0);
      return decode(stored);
    }
  }

 private:
  using Word = unsigned long long;
  static constexpr bool adds = has<probe::Addend, Op> && !__is_class(State);

  // A state exclusive-or the identity, so that zeroed memory holds the identity.
  struct Stored {
    static constexpr int count = (sizeof(State) + sizeof(Word) - 1) / sizeof(Word);
    Word word[count];
  };

  REDTUNE_DEVICE Stored flip(Stored stored) const {
    const State identity = op_.identity();
    Stored mask{};
    memcpy(&mask, &identity, sizeof(State));
    for (int i = 0; i < Stored::count; ++i) stored.word[i] ^= mask.word[i];
    return stored;
  }
  REDTUNE_DEVICE Stored encode(const State& state) const {
    Stored stored{};
    memcpy(&stored, &state, sizeof(State));
    return flip(stored);
  }
  REDTUNE_DEVICE State decode(Stored stored) const {
    stored = flip(stored);
    State state;
    memcpy(static_cast<void*>(&state), &stored, sizeof(State));
    return state;
  }

  // Floats are added as doubles. For doubles, the old total tells exactly what the addition lost.
  REDTUNE_DEVICE void add_float(double x) const {
    auto* total = reinterpret_cast<double*>(words_);
    const double before = atomicAdd(total, x);
    if constexpr (is_same<State, double>) {
      const double after = before + x;
      const double taken = after - before;
      const double lost = (before - (after - taken)) + (x - taken);
      if (lost != 0 && !is_nan(lost)) atomicAdd(total + 1, lost);
    }
  }

  REDTUNE_DEVICE void compare_and_swap(const State& state) const {
    Word seen = load_relaxed(reinterpret_cast<u64*>(words_));
    for (Patience patience;; patience.wait()) {
      const Word wanted = encode(op_.combine(decode({{seen}}), state)).word[0];
      if (wanted == seen) return;
      const Word found = atomicCAS(words_, seen, wanted);
      if (found == seen) return;
      seen = found;
    }
  }

  // No atomic is this wide.
  REDTUNE_DEVICE void add_under_lock(const State& state) const {
    Word* lock = words_ + Stored::count;
    for (Patience patience; atomicExch(lock, 1) != 0;) patience.wait();
    __threadfence();
    const Stored stored = encode(op_.combine(take(), state));
    for (int i = 0; i < Stored::count; ++i) atomicExch(words_ + i, stored.word[i]);
    __threadfence();
    atomicExch(lock, 0);
  }

  const Op& op_;
  Word* words_;
};

// For one thread of each block, once all that the block has to add is added.
template <class Op>
REDTUNE_DEVICE void finish_total(const Args& args, const Op& op) {
  if (draws_last_ticket(args.zeroed)) emit_span(args, op, 0, AtomicTotal<Op>(args, op).take());
}

}  // namespace redtune::detail
