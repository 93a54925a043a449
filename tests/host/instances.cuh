// Instantiates the calls. `Launcher::expect<P>()` is told the type of the next kernels' second parameter.
#pragma once

#include <cstdint>

#include "redtune/batch.cuh"
#include "redtune/host.cuh"
#include "tests/host/calls.hpp"

namespace redtune::test {

struct Table {
  static constexpr Range any = {0, ~u64{0}};
  static constexpr TunedRow rows[] = {
      {gpu_name,
       Layout::whole,
       "sum",
       Type::f32,
       any,
       {5000, 5000},
       {Variant::shuffle, {96}, Grid::blocks(2), 0, 3, 4096},
       1,
       "",
       Memory::pageable},
      {gpu_name,
       Layout::whole,
       "sum",
       Type::f32,
       {5, 9},
       any,
       {Variant::collector, {96}, Grid::blocks(12), 0, 3},
       1,
       "",
       Memory::device,
       true},
  };
};

struct LastAbove {
  float threshold;

  __host__ __device__ i64 identity() const { return -1; }
  __host__ __device__ i64 lift(float x, i64 index) const { return x > threshold ? index : -1; }
  __host__ __device__ i64 combine(i64 a, i64 b) const { return a < b ? b : a; }
};

template <class Launcher, class Op, class T>
struct Instances {
  using Output = Result<Op, T>;

  static cudaError_t from_host(const Problem& problem, const Buffers& buffers, Workspace& workspace,
                               u32 streams, u32 chunk_bytes) {
    Launcher::template expect<Unfinished<Op, T>>();
    const auto* data = static_cast<const T*>(buffers.input);
    const auto call = [&](const auto& input) {
      return reduce_from_host<Table>(Op{}, input, static_cast<Output*>(buffers.output), workspace,
                                     {streams, chunk_bytes});
    };
    if (problem.layout == Layout::whole)
      return call(whole(data, problem.rows, problem.columns, problem.pitch));
    if (problem.layout == Layout::rows) return call(rows(data, problem.rows, problem.columns, problem.pitch));
    if (problem.layout == Layout::columns)
      return call(columns(data, problem.rows, problem.columns, problem.pitch));
    return call(Input<Layout::segments, T>{data, problem.rows, problem.columns, problem.pitch,
                                           buffers.offsets, problem.offset_bytes});
  }

  static cudaError_t to_host(const Problem& problem, const Buffers& buffers, Workspace& workspace) {
    Launcher::template expect<Op>();
    const auto* data = static_cast<const T*>(buffers.input);
    auto* output = static_cast<Output*>(buffers.output);
    return problem.layout == Layout::whole
               ? reduce_to_host(Op{}, whole(data, problem.rows, problem.columns, problem.pitch), output,
                                workspace)
               : reduce_to_host(Op{}, rows(data, problem.rows, problem.columns, problem.pitch), output,
                                workspace);
  }

  static cudaError_t batch(const std::vector<ArrayEntry>& entries, void* output, Workspace& workspace) {
    Launcher::template expect<Batched<Op>>();
    std::vector<Input<Layout::whole, T>> arrays;
    arrays.reserve(entries.size());
    for (const ArrayEntry& entry : entries)
      arrays.push_back(whole(static_cast<const T*>(entry.data), entry.count));
    return reduce_batch<Table>(Op{}, arrays.data(), arrays.size(), static_cast<Output*>(output), workspace);
  }

  static Calls host_only() { return {Op::name, type_of<T>(), from_host, nullptr, nullptr}; }
  static Calls all() { return {Op::name, type_of<T>(), from_host, to_host, batch}; }
};

// A compensated sum, an index, a wide state, and a finish that needs the count.
template <class Launcher>
std::vector<Calls> make_calls() {
  return {Instances<Launcher, Sum, float>::all(), Instances<Launcher, ArgMax, __half>::all(),
          Instances<Launcher, Var, double>::host_only(), Instances<Launcher, Mean, std::int8_t>::host_only()};
}

template <class Launcher>
cudaError_t last_above(float threshold, const float* input, u64 count, i64* output, Workspace& workspace) {
  Launcher::template expect<Unfinished<LastAbove, float>>();
  return reduce_from_host(LastAbove{threshold}, whole(input, count), output, workspace, {3, 1024});
}

}  // namespace redtune::test
