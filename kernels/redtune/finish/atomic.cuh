// Finishes by atomics on one total. The total lives in zeroed scratch and not in the output, which then
// needs no clearing launch; the block with the last ticket moves it there.
#pragma once

#include "redtune/finish/ticket.cuh"
#include "redtune/operators/long_integer.hpp"

namespace redtune::detail {

// The total, in the words after the ticket counter. A sum uses atomicAdd; any other operator uses
// compare-and-swap, or a lock if its state is wider than a word.
template <class Op>
class AtomicTotal {
 public:
  using State = StateOf<Op>;

  REDTUNE_DEVICE AtomicTotal(const Args& args, const Op& op)
      : op_(op), words_(reinterpret_cast<Word*>(args.zeroed) + 1) {}

  REDTUNE_DEVICE void add(const State& state) const {
    if constexpr (is_scalar_sum && !is_float<State>) {
      atomicAdd(words_, static_cast<Word>(state));
    } else if constexpr (is_scalar_sum) {
      add_float(to_double(state));
    } else if constexpr (is_sum && is_long_integer<State>) {
      // The old low half shows whether this addition carried into the high half.
      const Word low = state.half(0);
      const Word carry = atomicAdd(words_, low) + low < low ? 1 : 0;
      atomicAdd(words_ + 1, state.half(1) + carry);
    } else if constexpr (sizeof(State) <= sizeof(Word)) {
      compare_and_swap(state);
    } else {
      add_under_lock(state);
    }
  }

  // Returns the total, and leaves the scratch zero for the next launch.
  REDTUNE_DEVICE State take() const {
    if constexpr (is_scalar_sum && !is_float<State>) {
      return static_cast<State>(atomicExch(words_, 0));
    } else if constexpr (is_scalar_sum) {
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
  static constexpr bool is_sum = has<probe::Addend, Op>;
  // The sums of a mean or a norm may be structs, which atomicAdd cannot take.
  static constexpr bool is_scalar_sum = is_sum && !__is_class(State);

  // A state is stored XORed with the identity, so that zeroed memory reads as the identity.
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

  // Floats are added as doubles. For a double, the old total gives the addition's exact rounding error
  // (two-sum), which is added to a second word.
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
    for (SpinWait spin;; spin.wait()) {
      const Word wanted = encode(op_.combine(decode({{seen}}), state)).word[0];
      if (wanted == seen) return;
      const Word found = atomicCAS(words_, seen, wanted);
      if (found == seen) return;
      seen = found;
    }
  }

  // For a state wider than any atomic. The fences keep the accesses to it between taking and releasing the
  // lock.
  REDTUNE_DEVICE void add_under_lock(const State& state) const {
    Word* lock = words_ + Stored::count;
    for (SpinWait spin; atomicExch(lock, 1) != 0;) spin.wait();
    __threadfence();
    const Stored stored = encode(op_.combine(take(), state));
    for (int i = 0; i < Stored::count; ++i) atomicExch(words_ + i, stored.word[i]);
    __threadfence();
    atomicExch(lock, 0);
  }

  const Op& op_;
  Word* words_;
};

// One thread of each block calls this after the block's last addition. The last to do so writes the result.
template <class Op>
REDTUNE_DEVICE void finish_total(const Args& args, const Op& op) {
  if (draws_last_ticket(args.zeroed)) emit_span(args, op, 0, AtomicTotal<Op>(args, op).take());
}

}  // namespace redtune::detail
