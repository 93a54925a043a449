// Only compiled, as a user's program would be: both stages of every variant, on varied operators and types.
#include "redtune/reduce.cuh"
#include "tests/kernels/built_ins.hpp"

namespace redtune::test {

template <Variant V, int Index = static_cast<int>(V)>
Kernels kernels_of() {
  using Op = OperatorAt<Index>;
  using T = TypeAt<Index>;
  Kernels kernels;
  kernels.main = reinterpret_cast<const void*>(&reduce_kernel<V, Stage::main, Op, T>);
  if constexpr (serves(info(V), Layout::whole)) {
    kernels.partials = reinterpret_cast<const void*>(&reduce_kernel<V, Stage::partials, Op, T>);
  }
  return kernels;
}

std::vector<Kernels> every_variant() {
#define REDTUNE_ROW(name, ...) kernels_of<Variant::name>(),
  return {REDTUNE_VARIANTS(REDTUNE_ROW)};
#undef REDTUNE_ROW
}

cudaError_t one_call(const float* input, float* output, Workspace& workspace) {
  return reduce(Sum{}, whole(input, 1), output, workspace);
}

}  // namespace redtune::test
