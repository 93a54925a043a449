// What a launch plan is made from: the reduction's shape, and the limits of the GPU and of the kernel.
#pragma once

#include "redtune/config.hpp"

namespace redtune {

// What the plan needs to know of an operator on one element type.
struct OperatorTraits {
  u32 element_bytes = 0;
  u32 state_bytes = 0;
  u32 result_bytes = 0;
  bool order_free = false;  // Any order of combining gives the same bits.
};

// | layout   | rows                      | columns                  | outputs |
// | whole    | 1, or a pitched array's   | elements (of each row)   | 1       |
// | rows     | rows                      | length of a row          | rows    |
// | columns  | length of a column        | columns                  | columns |
// | segments | segments                  | elements in all segments | rows    |
// | tensor   | outputs                   | elements of an output    | rows    |
struct Problem {
  Layout layout = Layout::whole;
  u64 rows = 1;
  u64 columns = 0;
  u64 pitch = 0;               // Elements from one row to the next; `columns` if there is no padding.
  u32 offset_bytes = 0;        // Segments: 4 or 8.
  u32 misalignment_bytes = 0;  // The input's address modulo 16.
  OperatorTraits traits = {};
  u64 longest_segment = 0;  // 0 if not known. It changes no launch, only the plan's estimate of them.
  // The longest segment that the caller promises, or 0. It guides the choice of a config; no kernel relies on
  // it.
  u64 promised_longest = 0;
  Tensor tensor = {};
};

// 0 if there is no padding between rows.
constexpr u64 padded_pitch(const Problem& problem) {
  const bool padded =
      problem.layout != Layout::segments && problem.rows > 1 && problem.pitch > problem.columns;
  return padded ? problem.pitch : 0;
}

constexpr Alignment alignment_of(const Problem& problem) {
  const bool aligned =
      problem.misalignment_bytes == 0 && problem.pitch * problem.traits.element_bytes % vector_bytes == 0;
  return aligned ? Alignment::aligned : Alignment::unaligned;
}

constexpr u64 output_count(const Problem& problem) {
  if (problem.layout == Layout::whole) return 1;
  return problem.layout == Layout::columns ? problem.columns : problem.rows;
}

constexpr u64 element_count(const Problem& problem) {
  return problem.layout == Layout::segments ? problem.columns : problem.rows * problem.columns;
}

// The bytes that any kernel must read: the elements, and the offsets of segments. What is broadcast counts
// once.
constexpr u64 read_bytes(const Problem& problem) {
  u64 elements = element_count(problem);
  for (u32 i = 0; i < problem.tensor.count; ++i) {
    if (problem.tensor.at[i].stride == 0) elements /= problem.tensor.at[i].extent;
  }
  return elements * problem.traits.element_bytes + (problem.rows + 1) * problem.offset_bytes;
}

constexpr u64 written_bytes(const Problem& problem) {
  return output_count(problem) * problem.traits.result_bytes;
}

struct DeviceLimits {
  u32 architecture = 0;  // 90 for sm_90
  u32 multiprocessors = 0;
  u32 max_block_threads = 0;
  Dim3 max_block;
  Dim3 max_grid;
  u32 max_block_shared_bytes = 0;  // With opt-in.
  u32 reserved_block_shared_bytes = 0;
  u32 multiprocessor_threads = 0;
  u32 multiprocessor_blocks = 0;
  u32 multiprocessor_registers = 0;
  u32 multiprocessor_shared_bytes = 0;
  bool cooperative_launch = false;
  bool cluster_launch = false;
};

// The defaults stand for a kernel that is not compiled yet: they refuse nothing that could be legal.
struct KernelLimits {
  u32 registers = 0;
  u32 static_shared_bytes = 0;
  u32 max_block_threads = 1024;
};

// How many blocks one multiprocessor holds at once. Registers go to warps in units of 256, out of four
// equal files; shared memory goes to blocks in units of 128 bytes (256 before sm_80).
constexpr u32 resident_blocks(u64 threads, u32 shared_bytes, const DeviceLimits& device,
                              const KernelLimits& kernel) {
  const u64 warps = divide_up(threads, warp_threads);
  const u64 warp_registers = round_up(u64{greater(kernel.registers, 1U)} * warp_threads, 256);
  const u64 by_registers = device.multiprocessor_registers / 4 / warp_registers * 4 / warps;
  const u64 by_threads = device.multiprocessor_threads / warp_threads / warps;
  const u64 block_bytes =
      round_up(u64{shared_bytes} + kernel.static_shared_bytes + device.reserved_block_shared_bytes,
               device.architecture < 80 ? 256 : 128);
  const u64 by_shared = device.multiprocessor_shared_bytes / greater<u64>(block_bytes, 1);
  return static_cast<u32>(
      lesser(lesser(by_registers, by_threads), lesser<u64>(by_shared, device.multiprocessor_blocks)));
}

}  // namespace redtune
