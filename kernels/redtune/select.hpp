// Which rows of a generated header apply to a call. No CUDA calls.
#pragma once

#include <string_view>

#include "redtune/defaults.hpp"
#include "redtune/traits.hpp"

namespace redtune {

// In place of a generated header's Configs.
struct Defaults {};

namespace detail {

template <class Configs>
using Rows = decltype(Configs::rows);

// Which of the library's calls: reduce, reduce_from_host or reduce_batch.
enum class Entry { device, host, batch };

constexpr Entry entry_of(const TunedRow& row) {
  if (row.batch) return Entry::batch;
  return row.memory == Memory::device ? Entry::device : Entry::host;
}

// Whether a row is for this call, layout, operator and type. A variant that finishes on the host never is.
template <Layout L, class Op, class T, Entry E = Entry::device>
constexpr bool is_for(const TunedRow& row) {
  if constexpr (has<probe::Name, Op>) {
    return row.layout == L && row.type == type_of<T>() && std::string_view(row.op) == Op::name &&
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
  // Only `reduce` shows its kernels any padding.
  const bool unused = E != Entry::device && variant == Variant::pitched;
  if (stage == Stage::main && is_default(variant, L) && !unused) return true;
  return any_row<Configs, L, Op, T, E>([=](const TunedRow& row) {
    return row.config.variant == variant && (stage == Stage::main || has_partials_stage(row.config, L));
  });
}

constexpr bool contains(Range range, u64 value) { return range.min <= value && value <= range.max; }

constexpr bool covers(const TunedRow& row, const Problem& problem, std::string_view gpu) {
  return contains(row.rows, problem.rows) && contains(row.columns, problem.columns) && gpu == row.gpu;
}

}  // namespace detail
}  // namespace redtune
