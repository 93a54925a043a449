// The library's blocking calls, whose results are on the host. docs/host-data.md describes them.
#pragma once

#include "redtune/host/gather.hpp"
#include "redtune/host/mailbox.hpp"
#include "redtune/host/pipeline.hpp"
#include "redtune/reduce.cuh"

namespace redtune {

// 0 takes the tuned value, or else the default.
struct HostOptions {
  u32 streams = 0;  // Each has a host thread.
  u32 chunk_bytes = 0;
};

namespace detail {

// Managed memory counts as pageable.
inline cudaError_t find_memory(const void* pointer, Memory& memory) {
  memory = Memory::pageable;
  if (pointer == nullptr) return cudaSuccess;
  cudaPointerAttributes attributes{};
  REDTUNE_TRY(cudaPointerGetAttributes(&attributes, pointer));
  if (attributes.type == cudaMemoryTypeHost) memory = Memory::pinned;
  if (attributes.type == cudaMemoryTypeDevice) memory = Memory::device;
  return cudaSuccess;
}

inline cudaError_t check_on_host(const void* pointer) {
  Memory memory{};
  REDTUNE_TRY(find_memory(pointer, memory));
  return memory == Memory::device ? cudaErrorInvalidValue : cudaSuccess;
}

// All that decides which launches a call of `reduce` makes on one device, but for its output.
template <class Configs, class Op, Layout L, class T>
auto key_of(const Op& op, const Input<L, T>& input) {
  constexpr size_t sizes = 8;
  constexpr size_t fields = sizes + (L == Layout::tensor ? sizeof(Tensor) / sizeof(u64) : 0);
  const Problem problem = problem_of<Op>(input);
  std::array<u64, fields + divide_up(sizeof(Op), sizeof(u64))> key{
      reinterpret_cast<std::uintptr_t>(kernel_table<ReduceKernels<Configs, L, Op, T>>()),
      reinterpret_cast<std::uintptr_t>(input.data),
      reinterpret_cast<std::uintptr_t>(input.offsets),
      problem.rows,
      problem.columns,
      problem.pitch,
      u64{problem.offset_bytes} << 32 | static_cast<u32>(problem.layout),
      problem.promised_longest};
  if constexpr (L == Layout::tensor) std::memcpy(&key[sizes], &problem.tensor, sizeof(Tensor));
  if constexpr (!std::is_empty_v<Op>) std::memcpy(&key[fields], &op, sizeof(Op));
  return key;
}

// Gives a task that has its problem and buffers its memory, kernels and config. `row` is where that came
// from.
template <class Table, Layout L, class Op, class T>
cudaError_t choose_for_host(HostTask& task, HostOptions options, Gpu*& gpu, const TunedRow*& row) {
  REDTUNE_TRY(Gpu::current(gpu));
  REDTUNE_TRY(check_on_host(task.buffers.offsets));
  REDTUNE_TRY(find_memory(task.buffers.input, task.memory));
  if (task.memory == Memory::device) return cudaErrorInvalidValue;
  if (task.problem.layout == Layout::tensor) {
    task.read = [problem = task.problem, data = task.buffers.input](u64 first, u64 count, void* to) {
      gather_rows(problem, data, first, count, to);
    };
    task.problem = as_rows(task.problem);
    task.memory = Memory::pageable;
  }
  task.find_kernels = [gpu](Variant variant, Kernels& kernels) {
    using Family = ReduceKernels<Table, L, Op, T, Entry::host, Unfinished<Op, T>>;
    return gpu->open(kernel_table<Family>(), variant, kernels);
  };
  row = matching_row<Table, L, Op, T, Entry::host>({task.problem, gpu->name, task.memory});
  if (row != nullptr) task.config = row->config;
  task.streams = options.streams;
  task.chunk_bytes = options.chunk_bytes;
  return cudaSuccess;
}

}  // namespace detail

// Reduces host memory, pageable or pinned and of any size, on the current GPU. The offsets of segments and
// `output` are on the host too.
template <class Configs = Defaults, class Op, Layout L, class T, class Output,
          class Table = detail::TableOf<Configs>>
cudaError_t reduce_from_host(const Op& op, const Input<L, T>& input, Output* output, Workspace& workspace,
                             HostOptions options = {}) {
  detail::check_output_type<Op, T, Output>();
  detail::HostTask task;
  task.problem = detail::problem_of<Op>(input);
  task.buffers = {input.data, input.offsets, output, nullptr, nullptr};
  REDTUNE_TRY(detail::check_call(task.problem, task.buffers, alignof(Output)));
  if (output_count(task.problem) == 0) return cudaSuccess;
  detail::Gpu* gpu = nullptr;
  const TunedRow* row = nullptr;
  REDTUNE_TRY((detail::choose_for_host<Table, L, Op, T>(task, options, gpu, row)));
  REDTUNE_TRY(detail::check_on_host(output));
  task.op = detail::host_operator<T>(op);
  return detail::run_host_task(task, gpu->ordinal, gpu->limits, workspace);
}

// As `reduce`, but `output` is on the host, and holds the results on return.
template <class Configs = Defaults, class Op, Layout L, class T, class Output,
          class Table = detail::TableOf<Configs>>
cudaError_t reduce_to_host(const Op& op, const Input<L, T>& input, Output* output, Workspace& workspace,
                           cudaStream_t stream = nullptr) {
  const Problem problem = detail::problem_of<Op>(input);
  const Buffers buffers{input.data, input.offsets, output};
  REDTUNE_TRY(detail::check_call(problem, buffers, alignof(Output)));
  if (output_count(problem) == 0) return cudaSuccess;
  int ordinal = 0;
  REDTUNE_TRY(cudaGetDevice(&ordinal));
  const bool one_store = L == Layout::whole && std::is_arithmetic_v<Output> && sizeof(Output) <= sizeof(u64);
  return workspace.with_own<detail::Mailbox>(ordinal, [&](detail::Mailbox& mailbox) {
    return mailbox.fetch(detail::key_of<Table>(op, input), output, written_bytes(problem), one_store, stream,
                         [&](void* results, cudaStream_t on) {
                           return reduce<Configs>(op, input, static_cast<Output*>(results), workspace, on);
                         });
  });
}

}  // namespace redtune
