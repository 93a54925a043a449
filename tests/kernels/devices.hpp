// The limits of real architectures, and of a GPU small enough for tiny inputs to fill it.
#pragma once

#include "redtune/problem.hpp"

namespace redtune::test {

constexpr DeviceLimits device_like(u32 architecture, u32 multiprocessors, u32 threads, u32 blocks,
                                   u32 shared_kib) {
  const u32 reserved_bytes = architecture >= 80 ? 1024 : 0;
  return {.architecture = architecture,
          .multiprocessors = multiprocessors,
          .max_block_threads = 1024,
          .max_block = {1024, 1024, 64},
          .max_grid = {2147483647, 65535, 65535},
          .max_block_shared_bytes = shared_kib * 1024 - reserved_bytes,
          .reserved_block_shared_bytes = reserved_bytes,
          .multiprocessor_threads = threads,
          .multiprocessor_blocks = blocks,
          .multiprocessor_registers = 65536,
          .multiprocessor_shared_bytes = shared_kib * 1024,
          .cooperative_launch = true,
          .cluster_launch = architecture >= 90};
}

inline constexpr DeviceLimits sm_75 = device_like(75, 40, 1024, 16, 64);
inline constexpr DeviceLimits sm_90 = device_like(90, 132, 2048, 32, 228);
inline constexpr DeviceLimits small_device = device_like(90, 2, 1024, 8, 64);
inline constexpr DeviceLimits all_devices[] = {sm_75,
                                               device_like(80, 108, 2048, 32, 164),
                                               device_like(86, 82, 1536, 16, 100),
                                               device_like(89, 128, 1536, 24, 100),
                                               sm_90,
                                               device_like(100, 148, 2048, 32, 228),
                                               device_like(120, 170, 1536, 24, 100),
                                               small_device};

}  // namespace redtune::test
