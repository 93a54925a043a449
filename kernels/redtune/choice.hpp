// Which config a call uses, and why, in words. No CUDA calls.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "redtune/select.hpp"

namespace redtune {

struct Choice {
  Config config;
  const TunedRow* row = nullptr;  // Null for the default.
  std::string text;               // The config and its source, then a line for each row that was passed over.
};

namespace detail {

inline std::string text(const Config& config) {
  const Grid grid = config.grid;
  std::string words = info(config.variant).name + (" block " + text(config.block)) + " grid ";
  switch (grid.rule) {
    case Grid::Rule::cover: words += "cover"; break;
    case Grid::Rule::resident: words += "resident"; break;
    default: words += text(grid.count) + (grid.rule == Grid::Rule::blocks ? "" : "sm");
  }
  if (config.shared_bytes != 0) words += " smem " + text(config.shared_bytes);
  if (config.streams != 1) words += " streams " + text(config.streams);
  if (config.chunk_bytes != 0) words += " chunk " + text(config.chunk_bytes);
  return words;
}

inline std::string outside(Range range, const char* what, u64 value) {
  return "is for " + text(range.min) + " to " + text(range.max) + " " + what + ", not " + text(value);
}

inline std::string promise_reason(const TunedRow& row, u64 promised) {
  if (longest_allowed(row) == 0) return "does not say which segment lengths suit it; tune it again";
  return "needs a promise that no segment is longer than " + text(longest_allowed(row)) +
         ", and the call promises " + (promised == 0 ? "nothing" : text(promised));
}

inline std::string reason_for(Miss miss, const TunedRow& row, const Query& query) {
  const Problem& problem = query.problem;
  const bool segments = row.layout == Layout::segments;
  const auto padding = [](u64 pitch) { return pitch == 0 ? "no padding" : "a pitch of " + text(pitch); };
  switch (miss) {
    case Miss::layout: return "is for another layout than the one that this tensor comes to";
    case Miss::tensor: return "is for a tensor of other extents, strides or axes";
    case Miss::gpu: return "is for " + std::string(row.gpu) + ", not " + std::string(query.gpu);
    case Miss::memory:
      return row.memory == Memory::pinned ? "is for pinned memory" : "is for pageable memory";
    case Miss::rows:
      return outside(row.rows, row.batch ? "arrays" : segments ? "segments" : "rows", problem.rows);
    case Miss::columns:
      return outside(row.columns, segments || row.layout == Layout::whole ? "elements" : "columns",
                     problem.columns);
    case Miss::mean_length: return outside(row.columns, "elements in the mean array", query.mean_length);
    case Miss::pitch:
      return "is for " + padding(row.pitch) + ", and the call has " + padding(padded_pitch(problem));
    case Miss::alignment:
      return row.alignment == Alignment::aligned ? "is for rows that all start on 16-byte boundaries"
                                                 : "is for rows that do not all start on 16-byte boundaries";
    case Miss::promise: return promise_reason(row, problem.promised_longest);
    case Miss::default_is_faster: return "is for any lengths, and the default makes use of the promise";
    default: return {};
  }
}

// Says why a table has no row for the call, by the first property that all its rows lack.
template <class Table, Layout L, class Op, class T, Entry E>
std::string absence_reason() {
  if constexpr (has<probe::Name, Op>) {
    int nearest = 0;
    for (const TunedRow& row : Table::rows) {
      const bool alike[] = {std::string_view(row.op) == Op::name, row.type == type_of<T>(),
                            may_be(L, row.layout), entry_of(row) == E};
      nearest =
          greater<int>(nearest, std::find(std::begin(alike), std::end(alike), false) - std::begin(alike));
    }
    const char* lacks[] = {
        "", " on this element type", " on this element type in this layout",
        " on this type and layout that was tuned for this function; see --memory and --batch",
        " that leaves its result on the device"};
    return "the header has no row for " + std::string(Op::name) + lacks[nearest];
  } else {
    return "the operator has no `name` member, by which rows are found";
  }
}

// `row` is the one that the call takes, or null. In that case the nearest misses are listed too.
template <class Table, Layout L, class Op, class T, Entry E>
Choice choice_of(const Config& config, const TunedRow* row, [[maybe_unused]] const Refusals& refusals,
                 [[maybe_unused]] const Query& query) {
  Choice choice{config, row, text(config)};
  if constexpr (has<Rows, Table>) {
    const auto name = [](const TunedRow* one) {
      return "row " + text(static_cast<u64>(one - std::data(Table::rows)) + 1) + " (" + one->origin + ")";
    };
    choice.text += row != nullptr ? ", from " + name(row) : ", the default";
    for (const auto& [refused, reason] : refusals)
      choice.text += "\n" + name(refused) + " cannot run: " + reason;
    if (row != nullptr) return choice;
    std::vector<const TunedRow*> missed;
    any_row<Table, L, Op, T, E>([&](const TunedRow& one) {
      if (miss_of(one, query) != Miss::none) missed.push_back(&one);
      return false;
    });
    if (missed.empty() && refusals.empty()) choice.text += "\n" + absence_reason<Table, L, Op, T, E>();
    std::stable_sort(missed.begin(), missed.end(), [&](const TunedRow* a, const TunedRow* b) {
      return miss_of(*a, query) > miss_of(*b, query);
    });
    constexpr size_t most_listed = 8;
    for (size_t i = 0; i < lesser(missed.size(), most_listed); ++i)
      choice.text += "\n" + name(missed[i]) + " " + reason_for(miss_of(*missed[i], query), *missed[i], query);
    if (missed.size() > most_listed)
      choice.text += "\nand " + text(missed.size() - most_listed) + " more rows";
  } else {
    choice.text += ", the default\nthe call names no header's Configs";
  }
  return choice;
}

}  // namespace detail
}  // namespace redtune
