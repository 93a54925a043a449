// Combines the chunks' states into results, on the host. No CUDA calls.
#pragma once

#include <cfenv>
#include <cstring>
#include <map>
#include <mutex>
#include <vector>

#include "redtune/host/chunks.hpp"
#include "redtune/host/unfinished.hpp"
#include "redtune/operators/extremes.hpp"

namespace redtune::detail {

using Bytes = std::vector<char>;

// An Unfinished operator with its types erased.
struct HostOperator {
  Bytes parameter;  // As the kernels take it.
  size_t first_index_place;
  size_t running_bytes;
  // Adds a piece's states to the running totals, and overwrites the last piece's with those totals.
  void (*join)(const void* op, const Chunk& piece, void* states, void* running);
  // Without `offsets`, each output has the chunk's `length`.
  void (*finish)(const void* op, const Chunk& chunk, const void* states, const u32* offsets, void* results);

  Bytes parameter_for(const Chunk& chunk) const {
    Bytes bytes = parameter;
    std::memcpy(bytes.data() + first_index_place, &chunk.first_index, sizeof chunk.first_index);
    return bytes;
  }
};

// A program that is linked with -ffast-math starts with denormals flushed to zero. While this lives, its
// thread has the default floating-point environment, which is the GPU's.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;
  ~DefaultFloatEnvironment() { std::fesetenv(&callers_); }

 private:
  std::fenv_t callers_{};
};

template <class R>
void write_result(R* output, const R& result) {
  *output = result;
}

// Zeroes the padding as the kernels do, so that equal results have equal bytes.
template <class T>
void write_result(ArgResult<T>* output, const ArgResult<T>& result) {
  std::memset(static_cast<void*>(output), 0, sizeof result);
  output->value = result.value;
  output->index = result.index;
}

template <class T, class Op>
HostOperator host_operator(const Op& op) {
  using Applied = Unfinished<Op, T>;
  using Inner = typename Applied::Inner;
  using State = typename Applied::State;
  const Applied applied{{bind_to<T>(op)}, 0};
  const auto* bytes = reinterpret_cast<const char*>(&applied);
  const auto join = [](const void* erased, const Chunk& piece, void* states, void* running) {
    const DefaultFloatEnvironment environment;
    const Inner& inner = static_cast<const Applied*>(erased)->inner;
    for (u64 i = 0; i < piece.outputs; ++i) {
      Running<Inner>& total = static_cast<Running<Inner>*>(running)[i];
      State& state = static_cast<State*>(states)[i];
      if (piece.opens) total.start(inner);
      total.add(inner, state);
      if (piece.closes) state = total.state();
    }
  };
  const auto finish_all = [](const void* erased, const Chunk& chunk, const void* states, const u32* offsets,
                             void* results) {
    const DefaultFloatEnvironment environment;
    const Inner& inner = static_cast<const Applied*>(erased)->inner;
    for (u64 i = 0; i < chunk.outputs; ++i) {
      const u64 length = offsets == nullptr ? chunk.length : offsets[i + 1] - offsets[i];
      write_result(static_cast<ResultOf<Inner>*>(results) + chunk.first_output + i,
                   finish(inner, static_cast<const State*>(states)[i], length));
    }
  };
  return {Bytes(bytes, bytes + sizeof applied),
          static_cast<size_t>(reinterpret_cast<const char*>(&applied.first_index) - bytes),
          sizeof(Running<Inner>), join, finish_all};
}

// Joins pieces in the order in which they were cut, whichever thread brings them and when, so that the bits
// never change. No thread waits for another's piece.
class Joiner {
 public:
  Joiner(const HostOperator& op, void* results) : op_(op), results_(results) {}

  // Pieces are numbered from 0.
  void add(u64 number, const Chunk& piece, Bytes states) {
    const std::lock_guard<std::mutex> lock(mutex_);
    early_.emplace(number, std::make_pair(piece, std::move(states)));
    for (; !early_.empty() && early_.begin()->first == next_; early_.erase(next_++)) {
      auto& [due, due_states] = early_.begin()->second;
      running_.resize(due.outputs * op_.running_bytes);
      op_.join(op_.parameter.data(), due, due_states.data(), running_.data());
      if (due.closes) op_.finish(op_.parameter.data(), due, due_states.data(), nullptr, results_);
    }
  }

 private:
  const HostOperator& op_;
  void* results_;
  std::mutex mutex_;
  std::map<u64, std::pair<Chunk, Bytes>> early_;
  u64 next_ = 0;
  Bytes running_;
};

}  // namespace redtune::detail
