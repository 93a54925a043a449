// A parallel loop on all the cores that the process may use.
#pragma once

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "redtune/host/cores.hpp"
#include "runtime/heartbeat.hpp"

namespace redtune::harness {

// `task(i)` must not throw.
template <class Task>
void parallel_for(u64 count, Task task) {
  std::atomic<u64> next{0};
  const auto work = [&] {
    for (u64 i = next++; i < count; i = next++) {
      task(i);
      ++heartbeat;
    }
  };
  std::vector<std::jthread> others;
  while (others.size() + 1 < std::min<u64>(count, usable_cores())) others.emplace_back(work);
  work();
}

}  // namespace redtune::harness
