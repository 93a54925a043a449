// A stand-in for the CUDA runtime, whose kernels run on the emulator. It does queued work only when something
// waits for it, so a missing wait gives a wrong result every time.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "redtune/plan/types.hpp"

namespace redtune::test {

struct LazyRuntime {
  // Copies a launch's parameters, and returns the call of its kernel.
  static inline std::function<void()> (*bind)(const void* kernel, void** parameters) = nullptr;

  static inline u64 device_bytes = 0;  // Allocated now.
  static inline u64 pinned_bytes = 0;
  static inline u64 allocations = 0;
  static inline std::vector<Launch> launches;
  static inline std::optional<u64>
      calls_until_failure;  // Of allocations, copies and launches; it fails once.

  static bool is_idle();

  template <class Parameter>
  static void expect() {
    bind = [](const void* kernel, void** parameters) -> std::function<void()> {
      return [function = reinterpret_cast<void (*)(Args, Parameter)>(const_cast<void*>(kernel)),
              args = *static_cast<Args*>(parameters[0]),
              second = *static_cast<Parameter*>(parameters[1])] { function(args, second); };
    };
  }
};

}  // namespace redtune::test
