// Compiles kernel.cuh for the emulator.
#pragma once

#include <gtest/gtest.h>

#include "tests/kernels/built_ins.hpp"
#include "tests/kernels/emulate.hpp"
// The emulator's CUDA comes first.
#include "redtune/defaults.hpp"
#include "redtune/kernel.cuh"
#include "redtune/traits.hpp"

namespace redtune::test {

template <Variant V, class Op, class T>
Emulated emulated() {
  using Bound = Bound<Op, T>;
  Emulated kernel{V, Op::name, type_of<T>(), traits_of<Bound, T>()};
  kernel.main = [](const Args& args) {
    reduce_kernel<V, Stage::main, Op, T>(static_cast<const detail::ArgsOf<V>&>(args), {});
  };
  if constexpr (serves(info(V), Layout::whole)) {
    kernel.partials = [](const Args& args) { reduce_kernel<V, Stage::partials, Op, T>(args, {}); };
  }
  if constexpr (info(V).finish == Finish::host) {
    kernel.finish_on_host = [](const Buffers& buffers, u64 states, u64 length) {
      *static_cast<ResultOf<Bound>*>(buffers.output) =
          finish_on_host(Bound{}, static_cast<const StateOf<Bound>*>(buffers.partials), states, length);
    };
  }
  return kernel;
}

template <Variant V, class Op, class T>
void expect_right(u64 cases) {
  EXPECT_EQ(emulate_random(emulated<V, Op, T>(), rounds(cases)), "");
}

template <Variant V, int Step>
void expect_right_on_pair(u64 cases) {
  constexpr int variant = static_cast<int>(V);
  expect_right<V, OperatorAt<variant * 3 + Step>, TypeAt<variant * 4 + Step * 5>>(cases);
}

// All pairs on all variants would take too long to compile. Twelve in a row have every operator and type.
template <Variant V, int Pairs>
void expect_right_on_pairs(u64 cases) {
  [&]<int... Step>(std::integer_sequence<int, Step...>) {
    (expect_right_on_pair<V, Step>(cases), ...);
  }(std::make_integer_sequence<int, Pairs>{});
}

}  // namespace redtune::test
