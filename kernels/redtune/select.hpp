// Which rows of a generated header apply to a call. No CUDA calls.
#pragma once

#include <array>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "redtune/defaults.hpp"
#include "redtune/traits.hpp"

namespace redtune {

// Stands in for a generated header's Configs when a call has none.
struct Defaults {};

namespace detail {

template <class Configs>
using Rows = decltype(Configs::rows);

// Two files of a program may each define a `tuned::Configs` of their own. The linker would keep one table,
// and one of each function instantiated on that name. So a call takes the rows at compile time, into a type
// that is private to its file, and instantiates all the rest on that.
namespace {
template <class Configs, class Places = std::make_index_sequence<std::size(Configs::rows)>>
struct FileTable;

template <class Configs, size_t... I>
struct FileTable<Configs, std::index_sequence<I...>> {
  static constexpr std::array<TunedRow, sizeof...(I)> rows = {{Configs::rows[I]...}};
};
}  // namespace

template <class Configs, bool = has<Rows, Configs>>
struct TableFor {
  using Table = Defaults;
};

template <class Configs>
struct TableFor<Configs, true> {
  using Table = FileTable<Configs>;
};

template <class Configs>
using TableOf = typename TableFor<Configs>::Table;

// Which of the library's calls: reduce, reduce_from_host or reduce_batch.
enum class Entry { device, host, batch };

constexpr Entry entry_of(const TunedRow& row) {
  if (row.batch) return Entry::batch;
  return row.memory == Memory::device ? Entry::device : Entry::host;
}

// Whether an input of layout `given` can simplify to a problem of layout `found`.
constexpr bool may_be(Layout given, Layout found) {
  return given == found || (given == Layout::tensor && found != Layout::segments);
}

// Whether a row is for this call, layout, operator and type. A variant that finishes on the host never is.
template <Layout L, class Op, class T, Entry E = Entry::device>
constexpr bool is_for(const TunedRow& row) {
  if constexpr (has<probe::Name, Op>) {
    return may_be(L, row.layout) && row.type == type_of<T>() && std::string_view(row.op) == Op::name &&
           entry_of(row) == E && info(row.config.variant).finish != Finish::host;
  } else {
    return false;
  }
}

// Calls `visit` with each of the header's rows that is for this call, until it returns true.
template <class Configs, Layout L, class Op, class T, Entry E = Entry::device, class Visit>
constexpr bool any_row([[maybe_unused]] Visit visit) {
  if constexpr (has<Rows, Configs>) {
    for (const TunedRow& row : Configs::rows) {
      if (is_for<L, Op, T, E>(row) && visit(row)) return true;
    }
  }
  return false;
}

// Which of a variant's kernels a call has to instantiate.
template <class Configs, Layout L, class Op, class T, Entry E = Entry::device>
constexpr bool is_needed(Variant variant, Stage stage) {
  if (E == Entry::batch && stage == Stage::partials) return false;
  // Only `reduce` passes padding or strides to its kernels.
  const bool unused =
      E != Entry::device && (variant == Variant::pitched || reads_tensors(info(variant).load));
  for (const Layout layout : {L, Layout::whole, Layout::rows, Layout::columns}) {
    if (stage == Stage::main && may_be(L, layout) && is_default(variant, layout) && !unused) return true;
  }
  return any_row<Configs, L, Op, T, E>([=](const TunedRow& row) {
    return row.config.variant == variant &&
           (stage == Stage::main || has_partials_stage(row.config, row.layout));
  });
}

constexpr bool contains(Range range, u64 value) { return range.min <= value && value <= range.max; }

// The facts about a call that a header's rows are matched against.
struct Query {
  Problem problem;  // For a batch, only `rows` and `columns`: the number of arrays, and the longest.
  std::string_view gpu;
  Memory memory = Memory::device;
  u64 mean_length = 0;                // Of a batch's arrays.
  bool default_uses_promise = false;  // The default is then faster than a config made for any lengths.
};

// The longest segment that a call may promise and still match the row. Host data is limited by the bus, so
// there any variant that divides long segments among blocks will do.
constexpr u64 longest_allowed(const TunedRow& row) {
  const bool bus_bound = row.memory != Memory::device && !needs_even_lengths(row.config.variant);
  return row.longest_segment == 0 && bus_bound ? any_length : row.longest_segment;
}

// Why a row for the call's operator and type does not match it. A later cause means a nearer miss.
enum class Miss {
  layout,
  gpu,
  memory,
  tensor,
  rows,
  columns,
  mean_length,
  pitch,
  alignment,
  promise,
  default_is_faster,
  none
};

constexpr Miss miss_of(const TunedRow& row, const Query& query) {
  const Problem& problem = query.problem;
  if (!row.batch && row.layout != problem.layout) return Miss::layout;
  if (query.gpu != row.gpu) return Miss::gpu;
  if (query.memory != row.memory) return Miss::memory;
  if (!(row.tensor == problem.tensor)) return Miss::tensor;
  if (!contains(row.rows, problem.rows)) return Miss::rows;
  if (!contains(row.columns, problem.columns)) return Miss::columns;
  if (row.batch && !contains(row.columns, query.mean_length)) return Miss::mean_length;
  if (row.pitch != padded_pitch(problem)) return Miss::pitch;
  if (row.alignment != Alignment::any && row.alignment != alignment_of(problem)) return Miss::alignment;
  if (row.layout != Layout::segments) return Miss::none;
  const u64 longest = problem.promised_longest != 0 ? problem.promised_longest : any_length;
  if (longest > longest_allowed(row)) return Miss::promise;
  return row.longest_segment == any_length && query.default_uses_promise ? Miss::default_is_faster
                                                                         : Miss::none;
}

// Rows that match a call but whose configs cannot take it, with the reasons.
using Refusals = std::vector<std::pair<const TunedRow*, std::string>>;

// The first row that matches, or the first past `after`; null if there is none.
template <class Configs, Layout L, class Op, class T, Entry E>
const TunedRow* matching_row(const Query& query, const TunedRow* after = nullptr) {
  const TunedRow* found = nullptr;
  any_row<Configs, L, Op, T, E>([&](const TunedRow& row) {
    if ((after == nullptr || &row > after) && miss_of(row, query) == Miss::none) found = &row;
    return found != nullptr;
  });
  return found;
}

}  // namespace detail
}  // namespace redtune
