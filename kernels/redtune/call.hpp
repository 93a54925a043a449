// What the library's calls share: checking the arguments, choosing a config, and enqueuing it.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "redtune/inputs.hpp"
#include "redtune/select.hpp"
#include "redtune/workspace.hpp"

namespace redtune::detail {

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

// Runs the call with the first of the header's rows that covers `shape` and takes it, or else with
// `fallback(limits)`.
template <class Configs, Layout L, class Op, class T, Entry E, class Fallback>
cudaError_t run_call(Call& call, const Problem& shape, Fallback fallback) {
  Gpu* gpu = nullptr;
  REDTUNE_TRY(Gpu::current(gpu));
  cudaError_t status = cudaSuccess;
  const auto settles = [&](const Config& config) {
    bool taken = false;
    status = try_config(config, *gpu, call, taken);
    return taken || status != cudaSuccess;
  };
  const bool settled = any_row<Configs, L, Op, T, E>(
      [&](const TunedRow& row) { return covers(row, shape, gpu->name) && settles(row.config); });
  if (settled) return status;
  const Config usual = fallback(gpu->limits);
  return settles(usual) || settles(with_modest_block(usual)) ? status : cudaErrorInvalidConfiguration;
}

inline cudaError_t check_call(const Problem& problem, const Buffers& buffers, u32 result_alignment) {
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
  REDTUNE_TRY(check(buffers.input, element_count(problem) > 0, problem.traits.element_bytes));
  REDTUNE_TRY(check(buffers.offsets, writes && problem.offset_bytes > 0, problem.offset_bytes));
  return check(buffers.output, writes, result_alignment);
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

template <class Op, class T, class Output>
constexpr void check_output_type() {
  static_assert(is_same_number<Output, ResultOf<Bound<Op, T>>>,
                "the output must be a redtune::Result<Op, T>*");
}

// The kernels that a call needs, indexed by Variant. `Family::kernel<V, S>()` is the address of one.
template <class Family, Variant V, Stage S>
const void* kernel_if_needed() {
  if constexpr (Family::needs(V, S)) {
    return Family::template kernel<V, S>();
  } else {
    return nullptr;
  }
}

template <class Family, int... V>
const Kernels* kernel_table(std::integer_sequence<int, V...> /*variants*/) {
  static const Kernels table[] = {{kernel_if_needed<Family, static_cast<Variant>(V), Stage::main>(),
                                   kernel_if_needed<Family, static_cast<Variant>(V), Stage::partials>(),
                                   {},
                                   0}...};
  return table;
}

template <class Family>
const Kernels* kernel_table() {
  return kernel_table<Family>(std::make_integer_sequence<int, variant_count>{});
}

}  // namespace redtune::detail
