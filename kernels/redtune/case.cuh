// REDTUNE_CASE: your own launch code, for `redtune check`, `tune`, `sweep` and `gate`. See docs/cases.md.
#pragma once

#include "redtune/base.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <memory>
#include <variant>
#include <vector>

#include "redtune/case/buffer.hpp"
#include "redtune/operators.hpp"

namespace redtune {

// What the check reports of any kernel, and fails one for only if its case asks.
enum class Behaviour : u32 { nan, infinity, repeatable };

class Case {
 public:
  // The shape that is being tried. One dimension is one row.
  const u64 rows;
  const u64 columns;
  const u64 n;

  Case(detail::CaseHost& host, u64 row_count, u64 column_count)
      : rows(row_count), columns(column_count), n(row_count * column_count), host_(host) {}

  // Each takes a count, or rows and columns. The launch must leave an input as it is.
  template <class T, class... Sides>
  CaseArray<T> input(Sides... sides) {
    const auto array = buffer<T>(detail::BufferUse::input, sides...);
    if constexpr (std::is_same_v<T, bool>) array.within(0, 1);
    return array;
  }

  // An input that the launch may overwrite. It is restored before each launch.
  template <class T, class... Sides>
  CaseArray<T> input_output(Sides... sides) {
    return buffer<T>(detail::BufferUse::input_output, sides...);
  }

  // These two hold rubbish before each launch.
  template <class T, class... Sides>
  CaseArray<T> output(Sides... sides) {
    return buffer<T>(detail::BufferUse::output, sides...);
  }
  template <class T = char, class... Sides>
  CaseArray<T> scratch(Sides... sides) {
    return buffer<T>(detail::BufferUse::scratch, sides...);
  }

  // Scratch that is zeroed once. A launch must leave it ready for the next.
  template <class T, class... Sides>
  CaseArray<T> zeroed(Sides... sides) {
    return buffer<T>(detail::BufferUse::zeroed, sides...);
  }

  // One of `values`. `current` is the one that your program uses today.
  int axis(const char* name, const std::vector<int>& values) { return choose(name, values, nullptr, false); }
  int axis(const char* name, const std::vector<int>& values, i64 current) {
    return choose(name, values, &current, false);
  }

  // An axis whose value is a type, for std::visit to make a template argument of.
  template <int... Values, class... Current>
  auto constant(const char* name, Current... current) {
    const int value = axis(name, {Values...}, current...);
    std::variant<std::integral_constant<int, Values>...> chosen;
    require(((value == Values && (chosen = std::integral_constant<int, Values>(), true)) || ...), 0);
    return chosen;
  }

  // An axis for which the file is compiled again, with -Dname=value: c.macro("ITEMS", {1, 2, 4}, ITEMS).
  void macro(const char* name, const std::vector<int>& values, i64 value) {
    choose(name, values, &value, true);
  }

  // Unless it holds, the body ends here, and this config is left out at this shape.
  void require(bool holds, int line = __builtin_LINE()) { host_.require(holds, line); }
  void require(Behaviour behaviour) { host_.require_behaviour(static_cast<u32>(behaviour)); }
  void max_error(double roundoffs) { host_.max_error(roundoffs); }

  // A built-in operator over an input, or over a map of inputs. The output's size says whether it is of all
  // the terms, of each row or of each column.
  template <class Out, class Op, class T>
  void expect(const CaseArray<Out>& out, Op op, const CaseArray<T>& in) {
    expect_terms(out, op, map([](double element) { return element; }, in), in.index());
  }
  template <class Out, class Op, class Function, class... T>
  void expect(const CaseArray<Out>& out, Op op, const CaseMap<Function, T...>& terms) {
    expect_terms(out, op, terms, detail::no_buffer);
  }

  // A host function that takes a pointer for each output and fills it: all to double, or each to its type.
  template <class Out, class Function>
  void expect(const CaseArray<Out>& out, Function function) {
    expect_function(function, out);
  }
  template <class... Out, class Function>
  void expect(const std::tuple<CaseArray<Out>...>& outs, Function function) {
    std::apply([&](const auto&... out) { this->expect_function(function, out...); }, outs);
  }

  // What is timed and checked. It may take a cudaStream_t, and may return a cudaError_t.
  template <class Function>
  void launch(Function function) {
    void* stream = nullptr;
    if (!host_.launching(&stream)) return;
    const auto call = [&] {
      if constexpr (std::is_invocable_v<Function, cudaStream_t>) {
        return function(static_cast<cudaStream_t>(stream));
      } else {
        return function();
      }
    };
    cudaError_t status = cudaSuccess;
    if constexpr (std::is_same_v<decltype(call()), cudaError_t>) {
      status = call();
    } else {
      call();
    }
    const cudaError_t last = cudaGetLastError();
    if (status == cudaSuccess) status = last;
    if (status != cudaSuccess) host_.launch_failed(status, cudaGetErrorString(status));
  }

 private:
  template <class T>
  CaseArray<T> buffer(detail::BufferUse use, u64 count) {
    return buffer<T>(use, 1, count);
  }
  template <class T>
  CaseArray<T> buffer(detail::BufferUse use, u64 height, u64 width) {
    static_assert(std::is_trivially_copyable_v<T> || is_half<T>,
                  "a buffer's type must be trivially copyable");
    return {host_, use, height, width};
  }

  int choose(const char* name, const std::vector<int>& values, const i64* current, bool is_macro) {
    const std::vector<i64> wide(values.begin(), values.end());
    return static_cast<int>(host_.axis({name, wide.data(), wide.size(), current, is_macro}));
  }

  template <class Out, class Op, class Function, class... T>
  void expect_terms(const CaseArray<Out>& out, Op, const CaseMap<Function, T...>& terms, u32 plain_input) {
    static_assert(CaseArray<Out>::is_number, "an output must be of numbers; cast its pointer for the kernel");
    // The shape is the case's if the largest input has that many elements, and else that input's own.
    u64 height = 0;
    u64 width = 0;
    const auto widen_to = [&](const auto& in) {
      if (in.size() <= height * width) return;
      height = in.size() == n ? rows : in.rows();
      width = in.size() == n ? columns : in.columns();
    };
    std::apply([&](const auto&... in) { (widen_to(in), ...); }, terms.inputs);
    double* values = host_.expect(out.index(), {Op::name, plain_input, height, width});
    for (u64 i = 0; values != nullptr && i < height * width; ++i) {
      const auto element = [&](const auto& in) {
        return in.size() == height * width ? in.at(i) : in.at(i / width, i % width);
      };
      values[i] =
          std::apply([&](const auto&... in) { return static_cast<double>(terms.function(element(in)...)); },
                     terms.inputs);
    }
  }

  template <class Function, class... Out>
  void expect_function(Function& function, const CaseArray<Out>&... outs) {
    static_assert((CaseArray<Out>::is_number && ...),
                  "an output must be of numbers; cast its pointer for the kernel");
    const std::tuple wanted{host_.expect(outs.index())...};
    if (std::get<0>(wanted) == nullptr) return;
    if constexpr (std::is_invocable_v<Function, decltype(host_.expect(outs.index()))...>) {
      std::apply(function, wanted);
    } else {
      const auto fill = [&](const std::unique_ptr<Out[]>&... typed) {
        function(typed.get()...);
        const auto convert = [&](auto*... to) {
          (std::transform(typed.get(), typed.get() + outs.size(), to, CaseArray<Out>::as_double), ...);
        };
        std::apply(convert, wanted);
      };
      fill(std::make_unique<Out[]>(outs.size())...);
    }
  }

  detail::CaseHost& host_;
};

namespace detail {

// Hidden, or the loader would share one list among all the builds that a process loads.
__attribute__((visibility("hidden"))) inline const CaseEntry* first_case = nullptr;

template <void (*Body)(Case&)>
struct RegisteredCase : CaseEntry {
  explicit RegisteredCase(const char* case_name)
      : CaseEntry{case_interface_version, case_name, run, first_case} {
    first_case = this;
  }

  static void run(CaseHost& host, u64 rows, u64 columns) {
    Case declared(host, rows, columns);
    Body(declared);
  }
};

}  // namespace detail
}  // namespace redtune

extern "C" __attribute__((used, visibility("default"))) inline const redtune::detail::CaseEntry*
redtune_cases() {
  return redtune::detail::first_case;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define REDTUNE_CASE(name, c)                                                                      \
  static void redtune_case_##name(::redtune::Case& c);                                             \
  static const ::redtune::detail::RegisteredCase<redtune_case_##name> redtune_entry_##name(#name); \
  static void redtune_case_##name(::redtune::Case& c)
// NOLINTEND(bugprone-macro-parentheses)
