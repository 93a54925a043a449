#include <cstdint>

#include "redtune/reduce.cuh"
#include "tests/library/calls.hpp"
#include "tests/library/table.hpp"

namespace redtune::test {

struct LastAbove {
  float threshold;

  __host__ __device__ i64 identity() const { return -1; }
  __host__ __device__ i64 lift(float x, i64 index) const { return x > threshold ? index : -1; }
  __host__ __device__ i64 combine(i64 a, i64 b) const { return a < b ? b : a; }
};

// Counts its elements, by way of more registers than a thread of a 1024-thread block has.
struct GreedyCount {
  static constexpr int width = 80;
  int stirs;  // 0, which the compiler cannot know.

  __host__ __device__ u32 identity() const { return 0; }
  __host__ __device__ u32 lift(float /*x*/) const { return 1; }
  __host__ __device__ u32 combine(u32 a, u32 b) const { return a + b; }
  __host__ __device__ i64 finish(u32 state, u64 /*count*/) const {
    u32 words[width] = {state};
    REDTUNE_NO_UNROLL
    for (int stir = 0; stir < stirs; ++stir) {
      REDTUNE_UNROLL
      for (int i = 0; i < width; ++i) words[i] += words[(i + 1) % width] * words[(i + 7) % width] + 1;
    }
    return words[0];
  }
};

namespace {

template <class Configs, class Op, class T>
cudaError_t erased(const Problem& problem, const Buffers& buffers, Workspace& workspace,
                   cudaStream_t stream) {
  const auto* data = static_cast<const T*>(buffers.input);
  const auto call = [&](const auto& input) {
    return reduce<Configs>(Op{}, input, static_cast<Result<Op, T>*>(buffers.output), workspace, stream);
  };
  const auto by = [&](const auto* offsets) { return segments(data, problem.columns, offsets, problem.rows); };
  switch (problem.layout) {
    case Layout::whole: return call(whole(data, problem.rows, problem.columns, problem.pitch));
    case Layout::rows: return call(rows(data, problem.rows, problem.columns, problem.pitch));
    case Layout::columns: return call(columns(data, problem.rows, problem.columns, problem.pitch));
    default:
      return call(problem.offset_bytes == 4 ? by(static_cast<const std::int32_t*>(buffers.offsets))
                                            : by(static_cast<const std::int64_t*>(buffers.offsets)));
  }
}

template <class Op, class T, class Configs = Defaults>
void add(std::vector<Call>& calls) {
  calls.push_back({Op::name, type_of<T>(), is_same<Configs, Defaults> ? Tuning::defaults : Tuning::table,
                   erased<Configs, Op, T>});
}

std::vector<Call> make_calls() {
  std::vector<Call> calls;
  // What the known answers need.
  add<Sum, __half>(calls);
  add<Sum, float>(calls);
  add<Sum, double>(calls);
  add<Sum, std::uint8_t>(calls);
  add<Sum, std::int32_t>(calls);
  add<Max, float>(calls);
  add<ArgMin, float>(calls);
  add<ArgMax, float>(calls);
  add<ArgMax, std::int32_t>(calls);
  add<Mean, double>(calls);
  add<Var, double>(calls);
  add<Norm, float>(calls);
  add<Norm, double>(calls);
  add<Mean, float>(calls);
  add<Mean, std::uint32_t>(calls);
  add<Var, std::int64_t>(calls);
  add<Sum, float, Table>(calls);
  add<ArgMax, float, Table>(calls);
  // The other operators and types, paired to reach the packed instructions that no CPU test can.
  add<ArgMax, __half>(calls);
  add<MinMax, __nv_bfloat16>(calls);
  add<MinMax, std::int8_t>(calls);
  add<Var, std::int8_t>(calls);
  add<Mean, std::int16_t>(calls);
  add<Min, std::uint16_t>(calls);
  add<Count, std::uint32_t>(calls);
  add<Min, std::int64_t>(calls);
  add<Count, std::uint64_t>(calls);
  return calls;
}

}  // namespace

const std::vector<Call>& compiled_calls() {
  static const std::vector<Call> calls = make_calls();
  return calls;
}

cudaError_t reduce_view(const std::string& op, const View& view, const Buffers& buffers,
                        Workspace& workspace) {
  const auto input = tensor(static_cast<const float*>(buffers.input), view.shape, view.strides, view.axes);
  if (op == "sum") return reduce(Sum{}, input, static_cast<float*>(buffers.output), workspace);
  return reduce(ArgMax{}, input, static_cast<ArgResult<float>*>(buffers.output), workspace);
}

u32 compiled_architecture(u32 architecture) {
  u32 newest = 0;
#ifdef __CUDA_ARCH_LIST__
  for (const u32 listed : {__CUDA_ARCH_LIST__}) {
    if (listed / 10 <= architecture) newest = greater(newest, listed / 10);
  }
#endif
  return newest;
}

cudaError_t find_last_above(float threshold, const float* input, u64 count, i64* output,
                            Workspace& workspace) {
  return reduce(LastAbove{threshold}, whole(input, count), output, workspace);
}

const void* greedy_kernel() {
  return reinterpret_cast<const void*>(&reduce_kernel<Variant::tagged, Stage::main, GreedyCount, float>);
}

cudaError_t count_greedily(const float* input, u64 count, i64* output, Workspace& workspace) {
  return reduce(GreedyCount{0}, whole(input, count), output, workspace);
}

}  // namespace redtune::test
