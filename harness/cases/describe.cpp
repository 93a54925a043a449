#include "harness/cases/describe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "harness/operator_table.hpp"
#include "harness/user/binding.hpp"
#include "runtime/errors.hpp"

namespace redtune::harness {
namespace {

constexpr u64 max_macro_combinations = 256;

void check_buffers(const Declaration& outline) {
  if (outline.launches != 1)
    throw InputError(
        fmt::format("it calls c.launch {} times; call it once, with all its launches", outline.launches));
  if (!std::ranges::any_of(outline.buffers, &DeclaredBuffer::expected))
    throw InputError("it has no c.expect, so nothing would be checked");
  if (!std::ranges::any_of(outline.buffers, &DeclaredBuffer::is_read)) throw InputError("it has no input");
  for (const auto& [index, buffer] : std::views::enumerate(outline.buffers)) {
    in_context(fmt::format("buffer {}", index + 1), [&] {
      if (buffer.use == BufferUse::output && !buffer.expected)
        throw InputError("it is an output with no c.expect; if it is not to be checked, call it scratch");
      if (buffer.is_read() && buffer.type == Type::other && !buffer.given)
        throw InputError("its elements are no numbers, so give it values with from()");
      if (!buffer.reduction) return;
      layout_of_reduction(buffer);
      if (const std::string wanted = result_mismatch(buffer.reduction->op, buffer.type); !wanted.empty())
        throw InputError(fmt::format("{}, but this output is {}", wanted, name_of(buffer.type)));
    });
  }
}

void add_axes(const Declaration& outline, KernelSpec& spec) {
  Definitions current;
  u64 combinations = 1;
  u64 builds = 1;
  for (const DeclaredAxis& axis : outline.axes) {
    if (!is_identifier(axis.name))
      throw InputError(fmt::format("the axis {:?} is not named as a C++ variable could be", axis.name));
    if (axis.current && !std::ranges::contains(axis.values, *axis.current)) {
      throw InputError(fmt::format("the axis {} is now {}, which is not among its values; add it to them",
                                   axis.name, *axis.current));
    }
    std::vector<std::string>& values = spec.swept[axis.name];
    for (const i64 value : axis.values) {
      if (!std::ranges::contains(values, std::to_string(value))) values.push_back(std::to_string(value));
    }
    combinations *= values.size();
    if (axis.is_macro) builds *= values.size();
    if (combinations > max_combinations)
      throw InputError(fmt::format("its axes have more than the limit of {} combinations", max_combinations));
    if (builds > max_macro_combinations)
      throw InputError(
          fmt::format("its macros need more than the limit of {} builds", max_macro_combinations));
    if (axis.current || values.size() == 1)
      current[axis.name] = std::to_string(axis.current.value_or(axis.values[0]));
    if (axis.is_macro) spec.as_case->macros[axis.name] = current[axis.name];
  }
  if (current.size() == outline.axes.size()) spec.current = {{}, Grid::cover(), definitions_text(current)};
}

// A requirement may be behind an `if`, so this tries every config, at shapes from tiny to huge.
bool has_conditions(const LoadedCase& loaded, const KernelSpec& spec) {
  KernelSpec one_build = spec;
  for (const auto& [name, value] : spec.as_case->macros) one_build.swept[name] = {value};
  return std::ranges::any_of(combinations_of(one_build), [&](const Definitions& axes) {
    return std::ranges::any_of(
        std::array{outline_extent, Extent{}, Extent{3, 33, 33}, Extent{65537, 65537, 65537}},
        [&](Extent extent) { return loaded.has_conditions(extent, axes); });
  });
}

// Whether it matters how the elements are split into rows.
bool has_rows(const LoadedCase& loaded) {
  const u64 n = outline_extent.elements();
  const auto sides = [](const DeclaredBuffer& buffer) { return std::pair(buffer.rows, buffer.columns); };
  return !std::ranges::equal(loaded.outline().buffers, loaded.outline_at({1, n, n}).buffers, {}, sides,
                             sides);
}

// Where the check plants a value in each output's elements.
Layout layout_of_function(const DeclaredBuffer& largest_output) {
  constexpr u64 few = 16;
  const u64 count = largest_output.count();
  if (count <= few) return Layout::whole;
  return count == outline_extent.columns || count == 2 * outline_extent.columns ? Layout::columns
                                                                                : Layout::rows;
}

}  // namespace

Layout layout_of_reduction(const DeclaredBuffer& output) {
  const ExpectedReduction& reduction = output.reduction.value();
  const u64 values = operator_row(reduction.op).values();
  if (output.count() == values) return Layout::whole;
  if (output.count() == values * reduction.rows) return Layout::rows;
  if (output.count() == values * reduction.columns) return Layout::columns;
  throw InputError(fmt::format("the {} of {}x{} terms has {}, {} or {} results, but this output has {}",
                               reduction.op, reduction.rows, reduction.columns, values,
                               values * reduction.rows, values * reduction.columns, output.count()));
}

std::optional<size_t> leading_input(const Declaration& outline) {
  const auto found = std::ranges::find_if(outline.buffers, [](const DeclaredBuffer& buffer) {
    return buffer.is_read() && !buffer.given && buffer.count() == outline_extent.elements();
  });
  return found == outline.buffers.end() ? std::nullopt
                                        : std::optional<size_t>(found - outline.buffers.begin());
}

KernelSpec describe_case(const LoadedCase& loaded) {
  const Declaration& outline = loaded.outline();
  KernelSpec spec = {.kernel = loaded.name(),
                     .elements_per_block = "1024",
                     .required = outline.required,
                     .max_error = outline.max_error,
                     .as_case = CaseSpec{}};
  in_context("the case " + spec.kernel, [&] {
    check_buffers(outline);
    add_axes(outline, spec);
  });
  CaseSpec& facts = *spec.as_case;
  facts.has_rows = has_rows(loaded);
  facts.has_conditions = has_conditions(loaded, spec);
  const std::optional<size_t> leading = leading_input(outline);
  facts.takes_file = leading.has_value();
  spec.type = leading ? outline.buffers[*leading].type : Type::u8;
  const DeclaredBuffer& output = *std::ranges::max_element(
      outline.buffers, {},
      [](const DeclaredBuffer& buffer) { return buffer.expected ? buffer.count() + 1 : 0; });
  const auto own = std::ranges::count(outline.buffers, false, &DeclaredBuffer::is_scratch);
  facts.is_reduction = own == 2 && output.use == BufferUse::output && output.reduction &&
                       output.reduction->plain_input == leading &&
                       outline.buffers[*leading].use == BufferUse::input;
  if (facts.is_reduction) {
    spec.op = output.reduction->op;
    spec.layout = layout_of_reduction(output);
  } else if (facts.has_rows) {
    spec.layout = layout_of_function(output);
  }
  return spec;
}

}  // namespace redtune::harness
