#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "harness/gpu/cuda.hpp"
#include "harness/gpu/fill.hpp"

namespace redtune::harness {
namespace {

constexpr u32 fill_threads = 256;

struct Target {
  void* data;
  Type type;
  u32 element_bytes;

  __device__ void put(i64 place, double real, i64 integer) const {
    if (type == Type::f16) {
      static_cast<__half*>(data)[place] = __double2half(real);
    } else if (type == Type::bf16) {
      static_cast<__nv_bfloat16*>(data)[place] = __double2bfloat16(real);
    } else if (type == Type::f32) {
      static_cast<float*>(data)[place] = static_cast<float>(real);
    } else if (type == Type::f64) {
      static_cast<double*>(data)[place] = real;
    } else if (element_bytes == 1) {
      static_cast<char*>(data)[place] = static_cast<char>(integer);
    } else if (element_bytes == 2) {
      static_cast<short*>(data)[place] = static_cast<short>(integer);
    } else if (element_bytes == 4) {
      static_cast<int*>(data)[place] = static_cast<int>(integer);
    } else {
      static_cast<i64*>(data)[place] = integer;
    }
  }
};

__device__ u64 first_place() { return u64{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ u64 place_step() { return u64{gridDim.x} * blockDim.x; }

__global__ void fill_kernel(Target target, u64 margin, u64 extent, u64 columns, u64 pitch, Pattern pattern) {
  for (u64 i = first_place(); i < extent + 2 * margin; i += place_step()) {
    const u64 place = i - margin;
    const u64 row = pitch == columns ? 0 : place / pitch;
    const u64 index = place - row * (pitch - columns);
    if (place >= extent || (pitch != columns && place - row * pitch >= columns)) {
      const u64 sign = is_unsigned(target.type) ? 0 : u64{1} << (8 * target.element_bytes - 1);
      target.put(static_cast<i64>(place), nan(""), static_cast<i64>(i % 2 == 0 ? sign : ~sign));
    } else if (is_real(target.type)) {
      target.put(static_cast<i64>(place), pattern.real_at(index), 0);
    } else {
      target.put(static_cast<i64>(place), 0, pattern.integer_at(index));
    }
  }
}

template <class Offset>
__global__ void spike_kernel(Target target, Problem problem, u64 outputs, const Offset* offsets,
                             Pattern pattern) {
  for (u64 output = first_place(); output < outputs; output += place_step()) {
    const Reach reach = reach_of(problem.layout, problem.rows, problem.columns, offsets, output);
    if (reach.length == 0) continue;
    const u64 index = reach.first + pattern.spike_place(output, reach.length) * reach.step;
    const u64 place = index + index / problem.columns * (problem.pitch - problem.columns);
    target.put(static_cast<i64>(place), pattern.spike, static_cast<i64>(pattern.spike));
  }
}

u32 blocks_for(u64 items) { return static_cast<u32>(lesser<u64>(items / fill_threads + 1, 8192)); }

}  // namespace

void fill_input(void* input, u64 margin, const Problem& problem, const void* offsets, const Pattern& pattern,
                cudaStream_t stream) {
  const Target target{input, pattern.type, problem.traits.element_bytes};
  const u64 extent = extent_of(problem);
  fill_kernel<<<blocks_for(extent + 2 * margin), fill_threads, 0, stream>>>(
      target, margin, extent, problem.columns, problem.pitch, pattern);
  const u64 outputs = output_count(problem);
  const auto plant = [&](const auto* typed) {
    spike_kernel<<<blocks_for(outputs), fill_threads, 0, stream>>>(target, problem, outputs, typed, pattern);
  };
  if (pattern.kind == Pattern::Kind::spike && problem.offset_bytes == 4)
    plant(static_cast<const u32*>(offsets));
  if (pattern.kind == Pattern::Kind::spike && problem.offset_bytes != 4)
    plant(static_cast<const u64*>(offsets));
  check(cudaGetLastError());
}

}  // namespace redtune::harness
