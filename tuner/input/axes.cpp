#include "tuner/input/axes.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "redtune/host/chunks.hpp"
#include "tuner/base/values.hpp"

namespace redtune::tuner {
namespace {

constexpr u32 max_grid_blocks = 0x7fffffff;
constexpr u32 max_block_extent = 1U << 20;  // Far past any GPU's limit; keeps a block's volume in range.

u32 parse_u32(std::string_view text, u32 min, u32 max) {
  return static_cast<u32>(parse_count(text, {min, max}));
}

auto identity_of(Dim3 block) { return std::tuple(block.x, block.y, block.z); }
auto identity_of(Grid grid) { return std::pair(grid.rule, grid.count); }
auto identity_of(auto value) { return value; }

template <class Value>
std::vector<Value> parse_list(std::string_view text, Value (*parse)(std::string_view)) {
  std::vector<Value> values;
  std::set<decltype(identity_of(Value{}))> seen;
  for (const std::string& piece : split(text, ",")) {
    const Value value = parse(piece);
    if (seen.insert(identity_of(value)).second) values.push_back(value);
  }
  return values;
}

Variant parse_variant(std::string_view text) {
  std::vector<std::string_view> names;
  for (const VariantInfo& variant : variants) names.emplace_back(variant.name);
  return static_cast<Variant>(parse_choice(text, names));
}

Dim3 parse_block(std::string_view text) {
  std::vector<std::string> extents = split(text, "x");
  if (extents.size() > 3) {
    throw InputError(
        fmt::format("{} has {} dimensions; a block has at most 3", in_quotes(text), extents.size()));
  }
  extents.resize(3, "1");
  const auto extent = [&](size_t axis) { return parse_u32(extents[axis], 1, max_block_extent); };
  return in_context("block " + in_quotes(text), [&] { return Dim3{extent(0), extent(1), extent(2)}; });
}

Grid parse_grid(std::string_view text) {
  if (text == "cover") return Grid::cover();
  if (text == "resident") return Grid::resident();
  return in_context(
      fmt::format("grid {} must be a count, a count with 'sm', 'cover' or 'resident'", in_quotes(text)), [&] {
        if (!text.ends_with("sm")) return Grid::blocks(parse_u32(text, 1, max_grid_blocks));
        return Grid::per_multiprocessor(parse_u32(text.substr(0, text.size() - 2), 1, max_grid_blocks));
      });
}

u32 parse_bytes_within(std::string_view text, u32 min, u32 max) {
  if (text.ends_with("ib")) text.remove_suffix(1);
  return parse_u32(text, min, max);
}

u32 parse_bytes(std::string_view text) { return parse_bytes_within(text, 0, 1U << 30); }

}  // namespace

u32 parse_stream_count(std::string_view text) { return parse_u32(text, 1, max_streams); }
u32 parse_chunk(std::string_view text) {
  return parse_bytes_within(normalized(text), min_chunk_bytes, max_chunk_bytes);
}

std::vector<Variant> parse_variants(std::string_view text) { return parse_list(text, parse_variant); }
std::vector<Dim3> parse_blocks(std::string_view text) { return parse_list(text, parse_block); }
std::vector<Grid> parse_grids(std::string_view text) { return parse_list(text, parse_grid); }
std::vector<u32> parse_shared_bytes(std::string_view text) { return parse_list(text, parse_bytes); }
std::vector<u32> parse_streams(std::string_view text) { return parse_list(text, parse_stream_count); }
std::vector<u32> parse_chunks(std::string_view text) { return parse_list(text, parse_chunk); }

Config parse_config(std::string_view text) {
  constexpr std::array<std::string_view, 5> keys = {"block", "grid", "smem", "streams", "chunk"};
  std::vector<std::string> words = split(text, " ");
  std::erase(words, "");
  const auto malformed = [] {
    return InputError("expected VARIANT block B grid G [smem N] [streams N] [chunk N]");
  };
  return in_context(in_quotes(text), [&] {
    if (words.size() % 2 == 0) throw malformed();
    std::map<std::string_view, std::string> values;
    for (size_t i = 1; i < words.size(); i += 2) {
      if (!values.emplace(keys.at(parse_choice(words[i], keys)), words[i + 1]).second) throw malformed();
    }
    if (!values.contains("block") || !values.contains("grid")) throw malformed();
    values.insert({{"smem", "0"}, {"streams", "1"}});
    return Config{parse_variant(words.front()),
                  parse_block(values["block"]),
                  parse_grid(values["grid"]),
                  parse_bytes(values["smem"]),
                  parse_stream_count(values["streams"]),
                  values.contains("chunk") ? parse_chunk(values["chunk"]) : 0};
  });
}

}  // namespace redtune::tuner
