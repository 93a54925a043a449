#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "harness/gpu/testbed/fill.hpp"
#include "runtime/gpu/cuda.hpp"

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

  __device__ void put_poison(i64 place, bool lowest) const {
    const u64 sign = is_unsigned(type) ? 0 : u64{1} << (8 * element_bytes - 1);
    put(place, nan(""), static_cast<i64>(lowest ? sign : ~sign));
  }

  __device__ void put_value(i64 place, const Pattern& pattern, u64 index) const {
    if (is_real(type)) {
      put(place, pattern.real_at(index), 0);
    } else {
      put(place, 0, pattern.integer_at(index));
    }
  }

  __device__ void put_spike(i64 place, const Pattern& pattern) const {
    put(place, pattern.spike, static_cast<i64>(pattern.spike));
  }
};

__device__ u64 first_place() { return u64{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ u64 place_step() { return u64{gridDim.x} * blockDim.x; }

__global__ void fill_kernel(Target target, u64 margin, u64 extent, u64 columns, u64 pitch, Pattern pattern,
                            bool poison) {
  for (u64 i = first_place(); i < extent + 2 * margin; i += place_step()) {
    const u64 place = i - margin;
    const u64 row = pitch == columns ? 0 : place / pitch;
    const u64 index = place - row * (pitch - columns);
    if (place >= extent || (pitch != columns && place - row * pitch >= columns)) {
      if (poison) target.put_poison(static_cast<i64>(place), i % 2 == 0);
    } else {
      target.put_value(static_cast<i64>(place), pattern, index);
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
    target.put_spike(static_cast<i64>(place), pattern);
  }
}

// The two ends come at random: in turn, the gaps of a view with a step of 2 would all get the same one.
__global__ void poison_kernel(Target target, u64 before, u64 count) {
  for (u64 i = first_place(); i < count; i += place_step())
    target.put_poison(static_cast<i64>(i - before), scramble(0, i) % 2 == 0);
}

// Where positions overlap, their threads write the same value.
__global__ void fill_tensor_kernel(Target target, StridedView view, Pattern pattern) {
  const u64 count = view.stored.size();
  for (u64 i = first_place(); i < count; i += place_step()) {
    const i64 offset = view.stored.offset_of(i);
    target.put_value(offset, pattern, view.index_at(offset));
  }
}

__global__ void spike_tensor_kernel(Target target, StridedView view, Pattern pattern) {
  const u64 outputs = view.kept.size();
  for (u64 output = first_place(); output < outputs; output += place_step())
    target.put_spike(view.spike_offset(pattern, output), pattern);
}

u32 blocks_for(u64 items) { return static_cast<u32>(lesser<u64>(items / fill_threads + 1, 8192)); }

void fill(void* input, u64 margin, const Problem& problem, const void* offsets, const Pattern& pattern,
          bool poison, cudaStream_t stream) {
  const Target target{input, pattern.type, problem.traits.element_bytes};
  const u64 extent = extent_of(problem);
  fill_kernel<<<blocks_for(extent + 2 * margin), fill_threads, 0, stream>>>(
      target, margin, extent, problem.columns, problem.pitch, pattern, poison);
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

}  // namespace

void fill_input(void* input, u64 margin, const Problem& problem, const void* offsets, const Pattern& pattern,
                cudaStream_t stream) {
  fill(input, margin, problem, offsets, pattern, true, stream);
}

void fill_elements(void* input, const Problem& problem, const Pattern& pattern, cudaStream_t stream) {
  fill(input, 0, problem, nullptr, pattern, false, stream);
}

void fill_tensor(void* input, u32 element_bytes, u64 before, u64 after, const StridedView& view,
                 const Pattern& pattern, cudaStream_t stream) {
  const Target target{input, pattern.type, element_bytes};
  poison_kernel<<<blocks_for(before + after), fill_threads, 0, stream>>>(target, before, before + after);
  fill_tensor_kernel<<<blocks_for(view.stored.size()), fill_threads, 0, stream>>>(target, view, pattern);
  if (pattern.kind == Pattern::Kind::spike && view.elements() > 0)
    spike_tensor_kernel<<<blocks_for(view.kept.size()), fill_threads, 0, stream>>>(target, view, pattern);
  check(cudaGetLastError());
}

}  // namespace redtune::harness
