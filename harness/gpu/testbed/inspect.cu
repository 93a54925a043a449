#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "harness/data/pattern.hpp"
#include "harness/data/tolerance.hpp"
#include "harness/gpu/testbed/inspect.hpp"
#include "runtime/gpu/cuda.hpp"

namespace redtune::harness {
namespace {

constexpr u32 inspect_threads = 256;
constexpr u32 guard_words = guard_bytes / 4;

using Mode = Inspection::Mode;

// An output's bytes, as up to two fields.
struct Fields {
  u64 first;
  u64 second;
};

template <class Visit>
__device__ void with_width(u32 bytes, Visit visit) {
  if (bytes == 1) visit(static_cast<unsigned char>(0));
  if (bytes == 2) visit(static_cast<unsigned short>(0));
  if (bytes == 4) visit(u32{});
  if (bytes == 8) visit(u64{});
}

__device__ Fields read_fields(const ResultFormat& format, const char* result) {
  Fields fields{};
  with_width(format.value_bytes, [&](auto unit) {
    const auto* units = reinterpret_cast<const decltype(unit)*>(result);
    fields = {units[0], format.values == 2 ? units[1] : u64{0}};
  });
  if (format.indexed) fields.second = reinterpret_cast<const u64*>(result)[1];
  return fields;
}

__device__ void write_fields(const ResultFormat& format, char* result, Fields fields) {
  with_width(format.indexed ? 8 : format.value_bytes, [&](auto unit) {
    auto* units = reinterpret_cast<decltype(unit)*>(result);
    units[0] = static_cast<decltype(unit)>(fields.first);
    if (format.values == 2 || format.indexed) units[1] = static_cast<decltype(unit)>(fields.second);
  });
}

__device__ double real_of(Type type, u64 bits) {
  if (type == Type::f16) return __half2float(__ushort_as_half(static_cast<unsigned short>(bits)));
  if (type == Type::bf16) return __uint_as_float(static_cast<u32>(bits) << 16);
  return type == Type::f32 ? __uint_as_float(static_cast<u32>(bits))
                           : __longlong_as_double(static_cast<i64>(bits));
}

__device__ bool matches(Type type, u64 actual, u64 expected, double tolerance) {
  return actual == expected ||
         (is_real(type) && is_within(real_of(type, actual), real_of(type, expected), tolerance));
}

__device__ void report(const Inspection& job, Flaw flaw, u64 place, Fields actual = {}) {
  if (job.mode == Mode::poison_only || *job.claim == job.number ||
      atomicExch(job.claim, job.number) == job.number)
    return;
  job.findings->flaw = flaw;
  job.findings->place = place;
  write_fields(job.format, reinterpret_cast<char*>(job.findings->actual), actual);
}

__device__ void inspect_output(const Inspection& job, u64 i) {
  const ResultFormat& format = job.format;
  const u64 offset = i * format.bytes();
  const Fields actual = read_fields(format, job.output + offset);
  const Fields expected = read_fields(format, job.expected + offset);
  const auto tolerance = [&](u32 value) {
    return job.tolerances == nullptr || value >= format.values ? 0.0
                                                               : job.tolerances[i * format.values + value];
  };
  const bool second_matches = format.indexed
                                  ? actual.second == expected.second
                                  : matches(format.type, actual.second, expected.second, tolerance(1));
  if (!matches(format.type, actual.first, expected.first, tolerance(0)) || !second_matches) {
    const bool untouched = (actual.first ^ ~expected.first) << (64 - 8 * format.value_bytes) == 0;
    report(job, untouched ? Flaw::never_written : Flaw::wrong_value, i, actual);
  } else if (job.mode == Mode::repeat) {
    const Fields previous = read_fields(format, job.previous + offset);
    if (previous.first != actual.first || previous.second != actual.second)
      report(job, Flaw::unrepeatable, i, actual);
  }
  if (job.mode == Mode::remember) write_fields(format, job.previous + offset, actual);
  write_fields(format, job.output + offset, {~expected.first, ~expected.second});
}

template <class T>
__device__ void restore(const Inspection& job, T* zone, i64 i, T value, Flaw flaw) {
  if (zone[i] == value) return;
  report(job, flaw, (i < 0 ? -i : i) * sizeof(T));
  zone[i] = value;
}

__global__ void inspect_kernel(Inspection job) {
  const i64 first = i64{blockIdx.x} * blockDim.x + threadIdx.x;
  const i64 step = i64{gridDim.x} * blockDim.x;
  if (first == 0) job.findings->launch_ended = 1;
  for (u64 i = first; i < job.outputs; i += step) inspect_output(job, i);
  for (u64 i = first; i < job.partials_words; i += step) job.partials[i] = ~0U;
  for (u64 i = first; i < job.zeroed_words + guard_words; i += step)
    restore(job, job.zeroed, i, 0U, Flaw::scratch_not_zero);
  if (first >= guard_bytes) return;
  restore(job, job.output, -1 - first, guard_value, Flaw::before_output);
  restore(job, job.output + job.outputs * job.format.bytes(), first, guard_value, Flaw::after_output);
  if (first < guard_words) restore(job, job.partials + job.partials_words, first, ~0U, Flaw::after_partials);
}

}  // namespace

void launch_inspection(const Inspection& inspection, cudaStream_t stream) {
  const u64 items = greater(greater(inspection.outputs, inspection.zeroed_words), inspection.partials_words);
  const auto blocks = static_cast<u32>(lesser<u64>((items + guard_bytes) / inspect_threads, 1 << 16));
  inspect_kernel<<<blocks, inspect_threads, 0, stream>>>(inspection);
  check(cudaGetLastError());
}

}  // namespace redtune::harness
