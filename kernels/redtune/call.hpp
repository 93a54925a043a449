// What the library's calls share: checking the arguments, choosing a config, and enqueuing it.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "redtune/inputs.hpp"
#include "redtune/planned.hpp"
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

  // `table` is indexed by Variant.
  cudaError_t open(const Kernels* table, Variant variant, Kernels& kernels) {
    kernels = table[static_cast<int>(variant)];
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

// All that decides a call's config, with its types erased.
struct Selector {
  Gpu& gpu;
  const Kernels* kernels;  // Indexed by Variant.
  const TunedRow* (*matching_row)(const Query&, const TunedRow* after);
  Query query;
  Problem problem;  // What is planned: the query's, or one group of a batch.
  Config usual;     // The default.
};

struct Selection {
  const TunedRow* row = nullptr;  // Null for the default.
  Planned planned;
  Refusals refusals;
};

// The first matching row whose config takes the call, or else the default.
inline cudaError_t select_config(const Selector& selector, const Buffers& buffers, Selection& selection) {
  for (;;) {
    const TunedRow* row = selection.row = selector.matching_row(selector.query, selection.row);
    const Config& config = row != nullptr ? row->config : selector.usual;
    Kernels kernels;
    REDTUNE_TRY(selector.gpu.open(selector.kernels, config.variant, kernels));
    selection.planned = plan_config(row != nullptr ? config : fitted_to(kernels.limits, config), kernels,
                                    selector.problem, selector.gpu.limits, buffers);
    if (selection.planned.plan.refusal.empty()) return cudaSuccess;
    if (row == nullptr) return cudaErrorInvalidConfiguration;
    selection.refusals.emplace_back(row, selection.planned.plan.refusal);
  }
}

inline cudaError_t run_call(const Selector& selector, const void* op, Buffers buffers, Workspace& workspace,
                            cudaStream_t stream) {
  Selection selection;
  REDTUNE_TRY(select_config(selector, buffers, selection));
  const Gpu& gpu = selector.gpu;
  return workspace.with_scratch(selection.planned.plan, gpu.ordinal, stream, buffers, [&](SideStreams& side) {
    return enqueue_planned(selection.planned, selector.problem, gpu.limits, buffers, op, side, stream);
  });
}

inline cudaError_t check_pointer(const void* pointer, bool used, u32 alignment) {
  const bool fine =
      !used || (pointer != nullptr && reinterpret_cast<std::uintptr_t>(pointer) % alignment == 0);
  return fine ? cudaSuccess : cudaErrorInvalidValue;
}

inline cudaError_t check_input(const Problem& problem, const Buffers& buffers) {
  // A negative size that was converted to unsigned lands here too.
  constexpr u64 too_many = u64{1} << 56;
  const u64 rows = problem.layout == Layout::segments ? 1 : greater<u64>(problem.rows, 1);
  if (problem.pitch < problem.columns || problem.rows >= too_many || problem.pitch >= too_many / rows) {
    return cudaErrorInvalidValue;
  }
  REDTUNE_TRY(check_pointer(buffers.input, element_count(problem) > 0, problem.traits.element_bytes));
  return check_pointer(buffers.offsets, output_count(problem) > 0 && problem.offset_bytes > 0,
                       problem.offset_bytes);
}

inline cudaError_t check_call(const Problem& problem, const Buffers& buffers, u32 result_alignment) {
  REDTUNE_TRY(check_input(problem, buffers));
  return check_pointer(buffers.output, output_count(problem) > 0, result_alignment);
}

template <class Op, Layout L, class T>
Problem problem_of(const Input<L, T>& input) {
  Problem problem;
  if constexpr (L != Layout::tensor) {
    problem = {L, input.rows, input.columns, input.pitch, input.offset_bytes};
    problem.promised_longest = input.promised_longest;
  } else if (flaw_in(input.view).empty()) {
    problem = redtune::problem_of(input.view);
  } else {
    problem.rows = ~u64{0};  // For check_input to refuse.
  }
  problem.misalignment_bytes = static_cast<u32>(reinterpret_cast<std::uintptr_t>(input.data) % vector_bytes);
  problem.traits = traits_of<Bound<Op, T>, T>();
  return problem;
}

// long long and long are different types of the same size, and programs use both.
template <class A, class B>
inline constexpr bool is_same_number =
    is_same<A, B> || (std::is_integral_v<A> && std::is_integral_v<B> && sizeof(A) == sizeof(B) &&
                      std::is_signed_v<A> == std::is_signed_v<B>);

template <class Op, class T, class Output>
constexpr void check_output_type() {
  static_assert(is_same_number<Output, ResultOf<Bound<Op, T>>> || slip_in<Op, T>() != Slip::none,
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
