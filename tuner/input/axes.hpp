// The axes of a space, as comma-separated lists. A value given twice counts once.
#pragma once

#include <string_view>
#include <vector>

#include "redtune/config.hpp"

namespace redtune::tuner {

// An empty axis was not given, and takes its values from default_space.hpp.
struct Axes {
  std::vector<Variant> variants;
  std::vector<Dim3> blocks;
  std::vector<Grid> grids;
  std::vector<u32> shared_bytes;
  std::vector<u32> streams;
  std::vector<Config> configs;   // Listed one by one, beside the product of the axes.
  std::vector<u32> chunk_bytes;  // For host data.

  [[nodiscard]] bool none_given() const {
    return variants.empty() && blocks.empty() && grids.empty() && shared_bytes.empty() && streams.empty() &&
           chunk_bytes.empty();
  }
  [[nodiscard]] bool only_listed() const { return none_given() && !configs.empty(); }
};

std::vector<Variant> parse_variants(std::string_view text);
std::vector<Dim3> parse_blocks(std::string_view text);       // 256,32x8,8x8x4
std::vector<Grid> parse_grids(std::string_view text);        // 132,2sm,cover
std::vector<u32> parse_shared_bytes(std::string_view text);  // 0,32Ki,48KiB
std::vector<u32> parse_streams(std::string_view text);
std::vector<u32> parse_chunks(std::string_view text);

u32 parse_stream_count(std::string_view text);
u32 parse_chunk(std::string_view text);

// As describe() spells it: "tagged block 32x8 grid 2sm", then perhaps "smem 8Ki", "streams 2" and "chunk
// 4Mi".
Config parse_config(std::string_view text);

}  // namespace redtune::tuner
