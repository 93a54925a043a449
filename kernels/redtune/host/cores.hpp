// How many host threads can run at once.
#pragma once

#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

namespace redtune {

// At least 1. A Slurm task, a container or `taskset` may have fewer cores than the machine, all of which
// std::thread::hardware_concurrency() counts.
inline unsigned usable_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return static_cast<unsigned>(CPU_COUNT(&allowed));
#endif
  const unsigned all = std::thread::hardware_concurrency();
  return all == 0 ? 1 : all;
}

}  // namespace redtune
