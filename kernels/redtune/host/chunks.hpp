// Cuts host data into chunks of bounded size, each a small problem of the same layout. No CUDA calls.
#pragma once

#include <algorithm>
#include <optional>

#include "redtune/host/cores.hpp"
#include "redtune/plan/types.hpp"

namespace redtune {

inline constexpr u32 min_chunk_bytes = 256;
inline constexpr u32 max_chunk_bytes = 1U << 30;  // So that offsets within a chunk have 32 bits.

constexpr bool is_legal_pipeline(u32 streams, u32 chunk_bytes) {
  return streams >= 1 && streams <= max_streams && chunk_bytes >= min_chunk_bytes &&
         chunk_bytes <= max_chunk_bytes;
}

// Pinned data only has to keep the copy engine busy, and long copies leave it the fewest gaps. Pageable data
// is limited by how fast threads stage it. The chunk decides the order of a float sum, so it does not depend
// on the number of cores.
inline u32 default_chunk_bytes(const Problem& problem, Memory memory) {
  constexpr u64 mebibyte = 1 << 20;
  if (memory == Memory::pinned) return 32 * mebibyte;
  return static_cast<u32>(std::clamp(read_bytes(problem) / 32 / mebibyte, u64{1}, u64{4}) * mebibyte);
}

inline u32 default_host_streams(Memory memory) {
  return memory == Memory::pinned ? 2 : std::clamp(usable_cores() * 3 / 4, 2U, 12U);
}

// One copy and launch's worth of the input. It has either all the elements of its outputs, or a *piece* of
// each. The pieces of the same outputs follow one another.
struct Chunk {
  u64 first_element = 0;  // Its place in the input, padding included.
  u64 rows = 1;           // Runs of `columns` elements, a pitch apart in the input and packed on the device.
  u64 columns = 0;
  u64 first_output = 0;
  u64 outputs = 1;
  u64 first_index = 0;  // Of its first element, within its output.
  u64 length = 0;       // Of each output in all; for several segments, see their offsets.
  bool opens = true;    // Whether it is the first piece of its outputs, and whether the last.
  bool closes = true;

  bool is_piece() const { return !opens || !closes; }
};

// Segment offsets of either width.
struct HostOffsets {
  const void* data = nullptr;
  u32 bytes = 0;

  u64 operator[](u64 i) const {
    return bytes == 4 ? static_cast<const u32*>(data)[i] : static_cast<const u64*>(data)[i];
  }

  // Whether the offsets never decrease and end within the input. A negative one reads as too large.
  bool suit(const Problem& problem) const {
    for (u64 i = 0; i < problem.rows; ++i) {
      if ((*this)[i] > (*this)[i + 1]) return false;
    }
    return (*this)[problem.rows] <= problem.columns;
  }
};

class Chunker {
 public:
  // The problem must have an output.
  Chunker(const Problem& problem, const void* offsets, u32 chunk_bytes)
      : problem_(problem),
        offsets_{offsets, problem.offset_bytes},
        max_elements_(std::clamp<u64>(element_count(problem), 1, chunk_bytes / problem.traits.element_bytes)),
        max_outputs_(std::clamp<u64>(chunk_bytes / 2 / (problem.traits.state_bytes + sizeof(u32)), 1,
                                     output_count(problem))) {}

  u64 max_elements() const { return max_elements_; }
  u64 max_outputs() const { return max_outputs_; }

  std::optional<Chunk> next() {
    if (output_ == output_count(problem_)) return std::nullopt;
    Chunk chunk;
    chunk.first_output = output_;
    chunk.first_index = index_;
    index_ += cut(chunk);
    chunk.opens = chunk.first_index == 0;
    chunk.closes = index_ >= chunk.length;
    if (chunk.closes) {
      output_ += chunk.outputs;
      index_ = 0;
    }
    return chunk;
  }

  // A chunk as the device sees it: packed elements, 32-bit offsets, and states in place of results.
  Problem problem_of(const Chunk& chunk) const {
    Problem part{problem_.layout, chunk.rows, chunk.columns, 0, 0, 0, problem_.traits};
    if (part.layout == Layout::whole)
      part = {part.layout, 1, chunk.rows * chunk.columns, 0, 0, 0, part.traits};
    if (part.layout == Layout::segments) {
      part.rows = chunk.outputs;
      part.offset_bytes = sizeof(u32);
      part.promised_longest = problem_.promised_longest;
    }
    part.pitch = part.columns;
    part.traits.result_bytes = part.traits.state_bytes;
    return part;
  }

  // The outputs + 1 offsets of a chunk of segments, counted from its first element.
  void write_offsets(const Chunk& chunk, u32* offsets) const {
    offsets[0] = 0;
    for (u64 i = 1; i < chunk.outputs; ++i) {
      offsets[i] = static_cast<u32>(offsets_[chunk.first_output + i] - chunk.first_element);
    }
    offsets[chunk.outputs] = static_cast<u32>(chunk.columns);
  }

 private:
  // The host joins a state for each column of a chunk, so a chunk should have many more elements than that.
  static constexpr u64 least_column_depth = 256;

  // Sets the next chunk's extents, and returns how many elements of an output it takes.
  u64 cut(Chunk& chunk) const {
    switch (problem_.layout) {
      case Layout::whole: return cut_whole(chunk);
      case Layout::rows: return cut_rows(chunk);
      case Layout::columns: return cut_columns(chunk);
      default: return cut_segments(chunk);
    }
  }

  // Takes as many whole rows as fit, or else a part of one.
  void take_rows(Chunk& chunk, u64 row, u64 column, u64 most_rows) const {
    chunk.first_element = row * problem_.pitch + column;
    chunk.columns = lesser(problem_.columns - column, max_elements_);
    const u64 fitting = problem_.columns == 0 ? most_rows : max_elements_ / problem_.columns;
    chunk.rows = lesser(lesser(greater<u64>(fitting, 1), most_rows), problem_.rows - row);
  }

  u64 cut_whole(Chunk& chunk) const {
    chunk.length = element_count(problem_);
    if (chunk.length > 0)
      take_rows(chunk, index_ / problem_.columns, index_ % problem_.columns, problem_.rows);
    return chunk.rows * chunk.columns;
  }

  u64 cut_rows(Chunk& chunk) const {
    take_rows(chunk, output_, index_, max_outputs_);
    chunk.outputs = chunk.rows;
    chunk.length = problem_.columns;
    return chunk.columns;
  }

  u64 cut_columns(Chunk& chunk) const {
    const u64 depth = std::clamp<u64>(problem_.rows, 1, least_column_depth);
    const u64 width =
        problem_.rows == 0 ? max_outputs_ : std::clamp<u64>(max_elements_ / depth, 1, max_outputs_);
    chunk.first_element = index_ * problem_.pitch + output_;
    chunk.columns = chunk.outputs = lesser(width, problem_.columns - output_);
    chunk.rows = lesser(max_elements_ / chunk.columns, problem_.rows - index_);
    chunk.length = problem_.rows;
    return chunk.rows;
  }

  // Takes as many whole segments as fit. One that is too long for a chunk is cut into pieces, each a chunk of
  // its own.
  u64 cut_segments(Chunk& chunk) const {
    const u64 begin = offsets_[output_];
    chunk.first_element = begin + index_;
    chunk.length = offsets_[output_ + 1] - begin;
    if (chunk.length > max_elements_) return chunk.columns = lesser(chunk.length - index_, max_elements_);
    for (u64 most = lesser(max_outputs_, problem_.rows - output_); chunk.outputs < most;) {
      const u64 middle = most - (most - chunk.outputs) / 2;
      if (offsets_[output_ + middle] - begin <= max_elements_) {
        chunk.outputs = middle;
      } else {
        most = middle - 1;
      }
    }
    chunk.columns = offsets_[output_ + chunk.outputs] - begin;
    return chunk.length;
  }

  Problem problem_;
  HostOffsets offsets_;
  u64 max_elements_;
  u64 max_outputs_;
  u64 output_ = 0;  // Where the next chunk starts.
  u64 index_ = 0;
};

}  // namespace redtune
