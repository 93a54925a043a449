// A tensor as its caller describes it, the checks on that description, and its conversion to the simplest
// equivalent Problem. No CUDA calls.
#pragma once

#include <algorithm>
#include <string>
#include <type_traits>

#include "redtune/problem.hpp"

namespace redtune {

// A braced list of integers of any types, or a container of them.
struct Numbers {
  size_t count = 0;  // May pass max_dimensions, which flaw_in reports.
  i64 at[max_dimensions] = {};

  template <class... Integers, class = std::enable_if_t<(std::is_integral_v<Integers> && ...)>>
  Numbers(Integers... numbers) {  // NOLINT(*-explicit-*)
    (add(static_cast<i64>(numbers)), ...);
  }
  template <class Container, class = decltype(std::size(std::declval<const Container&>()))>
  Numbers(const Container& numbers) {  // NOLINT(*-explicit-*)
    for (const auto number : numbers) add(static_cast<i64>(number));
  }

 private:
  void add(i64 number) {
    if (count++ < max_dimensions) at[count - 1] = number;
  }
};

struct View {
  Numbers shape;
  Numbers strides;  // In elements, of any sign. None for a contiguous array in C order.
  Numbers axes;     // Those to reduce. A negative one counts from the end.
};

namespace detail {

// Keeps every total of a built-in operator exact, and is more than an address space holds.
inline constexpr u64 max_tensor_elements = u64{1} << 47;

inline i64 axis_number(const View& view, size_t i) {
  return view.axes.at[i] + (view.axes.at[i] < 0 ? static_cast<i64>(view.shape.count) : 0);
}

inline std::string flaw_in_axes(const View& view) {
  using std::to_string;
  const auto rank = static_cast<i64>(view.shape.count);
  if (view.axes.count > max_dimensions)
    return "there are " + to_string(view.axes.count) + " axes for " + to_string(rank) + " dimensions";
  for (size_t i = 0; i < view.axes.count; ++i) {
    const i64 axis = view.axes.at[i];
    if (axis < -rank || axis >= rank)
      return "axis " + to_string(axis) + " is out of range for " + to_string(rank) + " dimensions";
    for (size_t j = 0; j < i; ++j) {
      if (axis_number(view, j) != axis_number(view, i)) continue;
      if (axis == view.axes.at[j]) return "axis " + to_string(axis) + " is given twice";
      return "axes " + to_string(view.axes.at[j]) + " and " + to_string(axis) + " are the same axis";
    }
  }
  return {};
}

// Sorts dimensions by stride and appends them, merging each with the one before it where both memory and the
// C-order index continue without a gap.
inline void append_merged(Tensor& tensor, Dimension* first, Dimension* last) {
  for (Dimension* next = first; next != last; ++next) {
    const auto nearer = [](const Dimension& a, const Dimension& b) { return spacing_of(a) < spacing_of(b); };
    std::rotate(std::upper_bound(first, next, *next, nearer), next, next + 1);
  }
  for (const Dimension* next = first; next != last; ++next) {
    Dimension& inner = tensor.at[tensor.count - (next == first ? 0 : 1)];
    if (next != first && next->stride == inner.stride * static_cast<i64>(inner.extent) &&
        next->place_step == inner.place_step * inner.extent) {
      inner.extent *= next->extent;
    } else {
      tensor.at[tensor.count++] = *next;
    }
  }
}

// Turns a tensor into a whole array, rows or columns if it is one, since those have kernels of their own.
inline void simplify(Problem& problem) {
  const Tensor& tensor = problem.tensor;
  const u32 reduced = tensor.count - tensor.kept;
  const Dimension none{1, 1};
  const Dimension& kept = tensor.kept > 0 ? tensor.at[0] : none;
  const Dimension& inner = reduced > 0 ? tensor.at[tensor.kept] : none;
  const auto become = [&](Layout layout, const Dimension& down, const Dimension& along) {
    if (along.stride != 1 || along.place_step != 1 ||
        (down.extent > 1 && down.stride < static_cast<i64>(along.extent)))
      return false;
    const u64 pitch = down.extent > 1 ? static_cast<u64>(down.stride) : along.extent;
    problem = {layout, down.extent, along.extent, pitch};
    return true;
  };
  if (tensor.kept == 0 && reduced <= 2) become(Layout::whole, reduced == 2 ? tensor.at[1] : none, inner);
  if (problem.layout == Layout::tensor && tensor.kept == 1 && reduced <= 1 &&
      !become(Layout::rows, kept, inner))
    become(Layout::columns, inner, kept);
}

}  // namespace detail

// Why no call takes this view; empty if it is fine.
inline std::string flaw_in(const View& view) {
  using std::to_string;
  const size_t rank = view.shape.count;
  if (rank > max_dimensions)
    return "the shape has " + to_string(rank) + " dimensions; the most is " + to_string(max_dimensions);
  if (view.strides.count != 0 && view.strides.count != rank)
    return "there are " + to_string(view.strides.count) + " strides for " + to_string(rank) + " dimensions";
  u64 elements = 1;
  u64 reach = 0;
  for (size_t axis = 0; axis < rank; ++axis) {
    const i64 extent = view.shape.at[axis];
    if (extent < 0) return "axis " + to_string(axis) + " has the negative extent " + to_string(extent);
    if (extent <= 1) continue;
    if (static_cast<u64>(extent) > detail::max_tensor_elements / elements)
      return "the shape has more than 2^47 elements";
    elements *= static_cast<u64>(extent);
    const i64 stride = view.strides.at[axis];
    const u64 spacing = stride == 0 ? 0 : spacing_of({1, stride});
    if (spacing > (detail::max_tensor_elements - reach) / static_cast<u64>(extent - 1))
      return "the stride " + to_string(stride) + " of axis " + to_string(axis) +
             " reaches past 2^47 elements";
    reach += spacing * static_cast<u64>(extent - 1);
  }
  return detail::flaw_in_axes(view);
}

// The layout and sizes of a view that has no flaw. Most views simplify to a whole array, rows or columns.
inline Problem problem_of(const View& view) {
  bool reduces[max_dimensions] = {};
  for (size_t i = 0; i < view.axes.count; ++i) reduces[detail::axis_number(view, i)] = true;
  struct Group {
    Dimension at[max_dimensions];
    u32 count = 0;
    u64 size = 1;
  } kept, reduced;
  for (size_t axis = view.shape.count; axis-- > 0;) {
    Group& group = reduces[axis] ? reduced : kept;
    const auto extent = static_cast<u64>(view.shape.at[axis]);
    const i64 stride =
        view.strides.count != 0 ? view.strides.at[axis] : static_cast<i64>(kept.size * reduced.size);
    if (extent != 1) group.at[group.count++] = {extent, stride, group.size};
    group.size *= extent;
  }
  Problem problem{Layout::rows, kept.size, reduced.size, reduced.size};
  if (element_count(problem) == 0) return problem;
  problem.layout = Layout::tensor;
  detail::append_merged(problem.tensor, kept.at, kept.at + kept.count);
  problem.tensor.kept = problem.tensor.count;
  detail::append_merged(problem.tensor, reduced.at, reduced.at + reduced.count);
  detail::simplify(problem);
  return problem;
}

}  // namespace redtune
