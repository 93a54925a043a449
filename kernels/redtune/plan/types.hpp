// A plan: the launches that run one config on one problem.
#pragma once

#include <string>
#include <vector>

#include "redtune/problem.hpp"
#include "redtune/tensor_args.hpp"

namespace redtune {

inline constexpr u32 max_streams = 32;

// All null when the plan is only inspected.
struct Buffers {
  const void* input = nullptr;
  const void* offsets = nullptr;
  void* output = nullptr;
  void* partials = nullptr;
  void* zeroed = nullptr;
};

struct Launch {
  Stage stage = Stage::main;  // Launches of the partials stage follow the join, on the caller's stream.
  u32 stream = 0;             // 0 is the caller's.
  Dim3 grid;
  Dim3 block;
  u32 shared_bytes = 0;
  u32 cluster_blocks = 0;  // 0 for no cluster.
  bool cooperative = false;
  TensorArgs args{};  // Other kernels take only its Args.
};

struct Plan {
  std::string refusal;  // Why the config cannot take the problem; empty if it can.
  std::vector<Launch> launches;
  u32 streams = 1;
  u64 partials_bytes = 0;
  u64 zeroed_bytes = 0;
  u64 host_states = 0;  // States at the start of `partials` that the host has still to combine.
  bool deterministic = true;
  u64 serial_loads = 0;    // Round trips to memory that the busiest thread makes in a row.
  u64 serial_atomics = 0;  // Atomics on one address.
};

}  // namespace redtune
