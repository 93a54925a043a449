// The library: redtune::reduce. docs/library.md describes it.
#pragma once

#include <array>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "redtune/inputs.hpp"
#include "redtune/kernel.cuh"
#include "redtune/select.hpp"
#include "redtune/workspace.hpp"

namespace redtune {
namespace detail {

// What is asked of the runtime once for each GPU. Entries are never changed or removed.
class Gpu {
 public:
  int ordinal = 0;
  std::string name;
  DeviceLimits limits;

  static cudaError_t current(Gpu*& gpu) {
    static std::map<int, Gpu> gpus;
    int ordinal = 0;
    REDTUNE_TRY(cudaGetDevice(&ordinal));
    const std::lock_guard<std::mutex> lock(mutex());
    gpu = &gpus[ordinal];
    if (!gpu->name.empty()) return cudaSuccess;
    cudaDeviceProp properties{};
    REDTUNE_TRY(cudaGetDeviceProperties(&properties, ordinal));
    gpu->ordinal = ordinal;
    gpu->limits = limits_of(properties);
    gpu->name = properties.name;
    return cudaSuccess;
  }

  cudaError_t open(Kernels& kernels) {
    const std::lock_guard<std::mutex> lock(mutex());
    const auto key = std::make_pair(kernels.main, kernels.partials);
    if (const auto found = opened_.find(key); found != opened_.end()) {
      kernels = found->second;
      return cudaSuccess;
    }
    const RelaxedCapture relaxed;
    REDTUNE_TRY(open_kernels(kernels, limits));
    opened_[key] = kernels;
    return cudaSuccess;
  }

 private:
  static std::mutex& mutex() {
    static std::mutex shared;
    return shared;
  }

  std::map<std::pair<const void*, const void*>, Kernels> opened_;
};

template <class Configs, Layout L, class Op, class T, Variant V, Stage S>
const void* kernel_if_needed() {
  if constexpr (is_needed<Configs, L, Op, T>(V, S)) {
    return reinterpret_cast<const void*>(&reduce_kernel<V, S, Op, T>);
  } else {
    return nullptr;
  }
}

// Indexed by Variant.
template <class Configs, Layout L, class Op, class T, int... V>
const Kernels* kernel_table(std::integer_sequence<int, V...> /*variants*/) {
  static const Kernels table[] = {
      {kernel_if_needed<Configs, L, Op, T, static_cast<Variant>(V), Stage::main>(),
       kernel_if_needed<Configs, L, Op, T, static_cast<Variant>(V), Stage::partials>(),
       {},
       0}...};
  return table;
}

// One call of reduce, with its types erased.
struct Call {
  const Kernels* table;
  const void* op;
  Problem problem;
  Buffers buffers;
  Workspace& workspace;
  cudaStream_t stream;
};

// Sets `taken` unless the config refuses the call.
inline cudaError_t try_config(const Config& config, Gpu& gpu, Call& call, bool& taken) {
  Kernels kernels = call.table[static_cast<int>(config.variant)];
  REDTUNE_TRY(gpu.open(kernels));
  if (kernels.architecture < info(config.variant).min_architecture) return cudaSuccess;
  const auto planned = [&] {
    return make_plan(config, call.problem, gpu.limits, kernels.limits, call.buffers);
  };
  Plan plan = planned();
  taken = plan.refusal.empty();
  if (!taken) return cudaSuccess;
  return call.workspace.with_scratch(plan, gpu.ordinal, call.stream, call.buffers, [&](SideStreams& side) {
    if (call.buffers.zeroed != nullptr) plan = planned();
    return enqueue(plan, kernels, call.op, side, call.stream);
  });
}

inline cudaError_t check_call(const Call& call, u32 result_alignment) {
  const Problem& problem = call.problem;
  const auto check = [](const void* pointer, bool used, u32 alignment) {
    const bool fine =
        !used || (pointer != nullptr && reinterpret_cast<std::uintptr_t>(pointer) % alignment == 0);
    return fine ? cudaSuccess : cudaErrorInvalidValue;
  };
  // A negative size that was converted to unsigned lands here too.
  constexpr u64 too_many = u64{1} << 56;
  const u64 rows = problem.layout == Layout::segments ? 1 : greater<u64>(problem.rows, 1);
  if (problem.pitch < problem.columns || problem.rows >= too_many || problem.pitch >= too_many / rows) {
    return cudaErrorInvalidValue;
  }
  const bool writes = output_count(problem) > 0;
  REDTUNE_TRY(check(call.buffers.input, element_count(problem) > 0, problem.traits.element_bytes));
  REDTUNE_TRY(check(call.buffers.offsets, writes && problem.offset_bytes > 0, problem.offset_bytes));
  return check(call.buffers.output, writes, result_alignment);
}

template <class Op, Layout L, class T>
Problem problem_of(const Input<L, T>& input) {
  const auto misalignment = static_cast<u32>(reinterpret_cast<std::uintptr_t>(input.data) % vector_bytes);
  return {L,
          input.rows,
          input.columns,
          input.pitch,
          input.offset_bytes,
          misalignment,
          traits_of<Bound<Op, T>, T>()};
}

// long long and long are different types of the same size, and programs use both.
template <class A, class B>
inline constexpr bool is_same_number =
    is_same<A, B> || (std::is_integral_v<A> && std::is_integral_v<B> && sizeof(A) == sizeof(B) &&
                      std::is_signed_v<A> == std::is_signed_v<B>);

}  // namespace detail

// Enqueues the reduction on `stream` and returns. `output` is device memory for one Result<Op, T> an output.
// `Configs` comes from a generated header; a call that none of its rows takes gets the built-in default.
template <class Configs = Defaults, class Op, Layout L, class T, class Output>
cudaError_t reduce(const Op& op, const Input<L, T>& input, Output* output, Workspace& workspace,
                   cudaStream_t stream = nullptr) {
  static_assert(detail::is_same_number<Output, Result<Op, T>>,
                "the output must be a redtune::Result<Op, T>*");
  detail::Call call{detail::kernel_table<Configs, L, Op, T>(std::make_integer_sequence<int, variant_count>{}),
                    &op,
                    detail::problem_of<Op>(input),
                    {input.data, input.offsets, output, nullptr, nullptr},
                    workspace,
                    stream};
  REDTUNE_TRY(detail::check_call(call, alignof(Output)));
  if (output_count(call.problem) == 0) return cudaSuccess;
  detail::Gpu* gpu = nullptr;
  REDTUNE_TRY(detail::Gpu::current(gpu));

  cudaError_t status = cudaSuccess;
  const auto settles = [&](const Config& config) {
    bool taken = false;
    status = detail::try_config(config, *gpu, call, taken);
    return taken || status != cudaSuccess;
  };
  const bool settled = detail::any_row<Configs, L, Op, T>([&](const TunedRow& row) {
    return detail::covers(row, call.problem, gpu->name) && settles(row.config);
  });
  return settled || settles(default_config(call.problem, gpu->limits)) ? status
                                                                       : cudaErrorInvalidConfiguration;
}

}  // namespace redtune
