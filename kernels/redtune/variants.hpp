// The table of variants. A row is a composition of pieces: the launch plan and the kernel both read it,
// so they cannot disagree.
#pragma once

#include "redtune/base.hpp"

namespace redtune {

// How threads read the input. The first six reduce one span with many blocks (load/); each of the others
// belongs to one layout's kernel (layouts/).
enum class Load {
  element,
  strided,
  prefetch,
  vector,
  bulk,
  pitched,
  row_lanes,
  row_scalars,
  row_tile,
  column_vector,
  column_unaligned,
  column_alone,
  segment_words,
  segment_vectors,
  segment_lanes,
  segment_scalars,
  tensor_scalars,
  tensor_runs,
  tensor_columns,
};

// How a block combines its threads' states into a partial (combine/).
enum class Combine { none, interleaved, sequential, upsweep, shuffle };

// How the blocks' partials become the result (finish/).
enum class Finish { none, relaunch, host, atomic, ticket, tagged, collector, cooperative, cluster };

// clang-format off
//    name                  load       unroll  combine      finish       sm  what it changes
#define REDTUNE_VARIANTS(ROW)                                                                                                         \
  ROW(interleaved,          element,          1, interleaved, relaunch,    75, "The naive tree: idle lanes diverge at every level")   \
  ROW(upsweep,              element,          1, upsweep,     relaunch,    75, "Packs the busy threads together; banks conflict")     \
  ROW(sequential,           element,          1, sequential,  relaunch,    75, "Folds halves: no divergence, no bank conflicts")      \
  ROW(atomic_element,       strided,          1, none,        atomic,      75, "No tree at all: one atomic an element")               \
  ROW(host_sum,             strided,          1, sequential,  host,        75, "Copies the partials back and sums them on the host")  \
  ROW(grid_stride,          strided,          1, sequential,  relaunch,    75, "Many elements a thread, so the tree is paid once")    \
  ROW(prefetch,             prefetch,         4, sequential,  relaunch,    75, "Loads the next batch before it adds this one")        \
  ROW(unrolled,             strided,          8, sequential,  relaunch,    75, "Eight scalar loads in flight a thread")               \
  ROW(shuffle,              vector,           4, shuffle,     relaunch,    75, "16-byte loads, and warp shuffles for the tree")       \
  ROW(atomic_block,         vector,           4, shuffle,     atomic,      75, "One launch: one atomic a block")                      \
  ROW(cooperative,          vector,           4, shuffle,     cooperative, 75, "One launch: a barrier across the whole grid")         \
  ROW(ticket,               vector,           4, shuffle,     ticket,      75, "One launch: the last block to arrive finishes")       \
  ROW(tagged,               vector,           4, shuffle,     tagged,      75, "Partial and ready flag share a word: no fences")      \
  ROW(tagged_x2,            vector,           2, shuffle,     tagged,      75, "Two loads a thread, to spread a small input wider")   \
  ROW(tagged_x8,            vector,           8, shuffle,     tagged,      75, "Eight loads a thread, for fewer blocks")              \
  ROW(collector,            vector,           4, shuffle,     collector,   75, "An extra block does nothing but gather the slots")    \
  ROW(cluster,              vector,           4, shuffle,     cluster,     90, "Blocks first combine in distributed shared memory")   \
  ROW(bulk,                 bulk,             4, shuffle,     tagged,      90, "The copy engine fills a ring of stages in Ns")        \
  ROW(pitched,              pitched,          4, shuffle,     tagged,      75, "Walks the rows of a 2-D array, past its padding")     \
  ROW(rows_lanes,           row_lanes,        4, shuffle,     none,        75, "x threads a row, straight from memory")               \
  ROW(rows_lanes_x8,        row_lanes,        8, shuffle,     none,        75, "The same with eight loads a thread")                  \
  ROW(rows_scalars,         row_scalars,      4, shuffle,     none,        75, "Scalar loads and no edges: the shortest path")        \
  ROW(rows_staged,          row_tile,         1, shuffle,     none,        75, "Stages a tile of short or odd rows in Ns")            \
  ROW(columns_vector,       column_vector,    4, sequential,  tagged,      75, "A vector of columns a thread, and blocks share rows") \
  ROW(columns_vector_x8,    column_vector,    8, sequential,  tagged,      75, "The same with eight rows in flight")                  \
  ROW(columns_unaligned,    column_unaligned, 8, sequential,  tagged,      75, "Narrow loads, which take any block on any pitch")     \
  ROW(columns_alone,        column_alone,     4, none,        none,        75, "No thread shares a column: for few rows")             \
  ROW(columns_alone_x8,     column_alone,     8, none,        none,        75, "The same with eight rows in flight")                  \
  ROW(segments_words,       segment_words,    1, shuffle,     tagged,      75, "Equal shares a block; a lane a short segment")        \
  ROW(segments_vectors,     segment_vectors,  1, shuffle,     tagged,      75, "The same with 16-byte reads, for longer segments")    \
  ROW(segments_lanes,       segment_lanes,    4, shuffle,     none,        75, "x threads a segment; for even lengths only")          \
  ROW(segments_scalars,     segment_scalars,  4, shuffle,     none,        75, "The same with scalar loads, for short segments")     \
  ROW(tensor_scalars,       tensor_scalars,   8, sequential,  tagged,      75, "Any axes and strides, an element a load")             \
  ROW(tensor_scalars_x16,   tensor_scalars,  16, sequential,  tagged,      75, "The same with sixteen loads a thread")                \
  ROW(tensor_runs,          tensor_runs,      4, sequential,  tagged,      75, "16-byte loads along a contiguous reduced axis")       \
  ROW(tensor_runs_x8,       tensor_runs,      8, sequential,  tagged,      75, "The same with eight loads a thread")                  \
  ROW(tensor_columns,       tensor_columns,   4, sequential,  tagged,      75, "Vector loads along a contiguous kept axis")           \
  ROW(tensor_columns_x8,    tensor_columns,   8, sequential,  tagged,      75, "The same with eight loads a thread")
// clang-format on

#define REDTUNE_ROW(name, ...) name,
enum class Variant { REDTUNE_VARIANTS(REDTUNE_ROW) };
#undef REDTUNE_ROW

struct VariantInfo {
  Variant id;
  const char* name;
  Load load;
  u32 unroll;
  Combine combine;
  Finish finish;
  u32 min_architecture;  // 90 for sm_90
  const char* summary;
};

#define REDTUNE_ROW(name, load, unroll, combine, finish, architecture, summary) \
  {Variant::name, #name, Load::load, unroll, Combine::combine, Finish::finish, architecture, summary},
inline constexpr VariantInfo variants[] = {REDTUNE_VARIANTS(REDTUNE_ROW)};
#undef REDTUNE_ROW

template <Variant V>
inline constexpr VariantInfo variant_row = variants[static_cast<int>(V)];

#ifndef __CUDACC_RTC__
inline constexpr int variant_count = sizeof(variants) / sizeof(variants[0]);
constexpr const VariantInfo& info(Variant variant) { return variants[static_cast<int>(variant)]; }
#endif

}  // namespace redtune
