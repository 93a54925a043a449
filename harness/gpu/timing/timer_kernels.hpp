// The small kernels that are queued round a timed launch, and the floor's.
#pragma once

#include <cuda_runtime_api.h>

#include "redtune/problem.hpp"

namespace redtune::harness {

void launch_empty(cudaStream_t stream);

// In pinned memory, where both sides see it change.
struct WaitFlags {
  u32 released;  // The host writes the number of the last wait kernel that may end.
  u32 expired;   // The GPU writes the number of one that gave up, after a quarter of a second.
};

// The wait kernel keeps the stream busy until the host has queued what follows, so no host latency is timed.
void launch_wait(WaitFlags* flags, u32 number, cudaStream_t stream);

// Runs for so long, not counting any time for which it is preempted.
void launch_spin(u32 time_us, cudaStream_t stream);

// Fills every multiprocessor's shared memory with NaNs, or another word, which the next kernel finds there.
void poison_shared_memory(const DeviceLimits& device, cudaStream_t stream, u32 word = ~0U);

struct MoveShape {
  u32 threads = 256;
  u32 unroll = 4;  // 1, 2, 4 or 8 loads of 16 bytes in flight a thread.
  u32 max_blocks = 1U << 30;
  bool streaming = false;  // Lets L2 drop what was read before what was written.
};

// A kernel that only reads and writes; both pointers are multiples of 16 bytes. The read is rounded up to
// one.
void launch_move(const void* from, u64 read_bytes, void* to, u64 written_bytes, MoveShape shape,
                 cudaStream_t stream);

}  // namespace redtune::harness
