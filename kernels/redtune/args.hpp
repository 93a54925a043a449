// The arguments that the plan gives a kernel, and the sizes on which the two must agree. Every kernel takes
// (Args, operator).
#pragma once

#include "redtune/variants.hpp"

namespace redtune {

// Raised whenever Args, the meaning of a launch or the size of a built-in state changes, so that kernels from
// another tree (--kernel-dir, --against) are refused and not mislaunched.
inline constexpr int launch_interface_version = 3;

// A variant has a main kernel, and a second one that reduces the partials which the first one left.
enum class Stage { main, partials };

struct Args {
  const void* input;
  const void* offsets;
  void* output;
  void* partials;  // Scratch with arbitrary contents.
  u64* zeroed;     // Scratch that is all zero before a launch, and again after it.
  u64 rows;
  u64 columns;
  u64 pitch;
  u64 first_index;  // The index of input[0] within its output, where streams split one array.
  u64 length;       // How many elements make one output.
  // The kernel's own size parameter. Each kernel and its plan name it as follows:
  //   single_pass_packs  vector loads: the span's packs if it is aligned and one pass covers it, and else 0
  //   bulk_stages        bulk copies: the tiles in the ring
  //   row_blocks         pitched arrays: the blocks that share a row
  //   tile_rows          rows, and segments that are read as rows: how many a block takes at a time
  //   merged_rows        columns: the rows of a narrow matrix that are read as one
  //   stage_bytes        segments: the dynamic shared memory for a chunk and its offsets
  u32 tile;
  u32 offset_bytes;  // 4 or 8.
  u32 collectors;    // Columns: how many of grid.y gather, and do not read the input.
  bool staggered;    // Columns: rows may start anywhere within a vector.
  bool keep_state;   // Write the unfinished state to `output`, for a later stage.
};

// The 64-bit words in a slot, each of which has 32 bits of the state beside a ready flag.
REDTUNE_INLINE constexpr u32 slot_words(u32 state_bytes) { return (state_bytes + 3) / 4; }

// Slots that a thread polls at once: few enough to need no more registers than the main loop.
REDTUNE_INLINE constexpr u32 slots_polled_together(u32 state_bytes) { return state_bytes <= 8 ? 4 : 2; }

// The same for the columns kernel, which has registers to spare for all but the widest states.
REDTUNE_INLINE constexpr u32 column_polls(u32 state_bytes) { return state_bytes > 24 ? 2 : 4; }

// Elements in the widest load that a type allows.
REDTUNE_INLINE constexpr u32 pack_elements(u32 element_bytes, u32 bytes = vector_bytes) {
  return bytes % element_bytes == 0 ? bytes / element_bytes : 1;
}

// Columns that one thread owns. Each has its own accumulator, so registers allow only a few.
REDTUNE_INLINE constexpr u32 thread_columns(Load load, u32 element_bytes, u32 state_bytes) {
  if (load == Load::column_unaligned) return element_bytes <= 2 ? 8 / element_bytes : 1;
  return lesser(pack_elements(element_bytes), element_bytes > 1 && state_bytes > 8 ? 4U : 8U);
}

// The columns in a tile: those that `lanes` threads cover, however far a staggered row shifts them.
REDTUNE_INLINE constexpr u32 column_tile(u32 lanes, u32 owned, bool staggered) {
  return lanes * owned - (staggered ? owned - 1 : 0);
}

// The fixed cost of a segment (its offset, its result and its bookkeeping), counted in elements.
REDTUNE_INLINE constexpr u32 segment_weight(u32 element_bytes, u32 offset_bytes, u32 result_bytes) {
  return (offset_bytes + result_bytes + 40 + element_bytes - 1) / element_bytes;
}

inline constexpr u32 max_bulk_stages = 8;

}  // namespace redtune
