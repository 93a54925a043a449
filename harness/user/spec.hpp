// What a user says about a kernel or an operator of their own. docs/own-kernels.md explains each field.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "redtune/problem.hpp"

namespace redtune::harness {

enum class KernelFinish { result, first, host, relaunch };
inline constexpr std::array<std::string_view, 4> finish_names = {"result", "first", "host", "relaunch"};

// An argument is one of these buffers, or else an expression.
enum class Role { input, output, zeroed_output, partials, counter, zeroed_counter, value };
inline constexpr std::array<std::string_view, 6> role_names = {"input",    "output",  "zeroed_output",
                                                               "partials", "counter", "zeroed_counter"};

// What the check reports of any kernel, and fails one for only if its spec asks.
enum class Requirement { nan, infinity, repeatable };
inline constexpr std::array<std::string_view, 3> requirement_names = {"nan", "infinity", "repeatable"};

// How the user launches the kernel today.
struct CurrentLaunch {
  Dim3 block;
  Grid grid;
  std::string parameters;  // The swept ones: "ITEMS=4".

  bool operator==(const CurrentLaunch& other) const {
    const auto parts = [](const CurrentLaunch& it) {
      return std::tie(it.block.x, it.block.y, it.block.z, it.grid.rule, it.grid.count, it.parameters);
    };
    return parts(*this) == parts(other);
  }
};

inline constexpr u64 max_combinations = 10'000;

// What a case adds to its KernelSpec, whose `kernel` is the case's name and whose `swept` are its axes. The
// members that describe a launch go unused.
struct CaseSpec {
  // Of one input, by the spec's operator. If not, its host code gives the results.
  bool is_reduction = false;
  bool has_rows = false;
  bool takes_file = false;                    // It has an input for --input.
  bool has_conditions = false;                // It may refuse a shape.
  std::map<std::string, std::string> macros;  // The axes that are macros, with their values in the file.
  std::string key;                            // A hash of all that its builds depend on. No report stores it.

  bool operator==(const CaseSpec&) const = default;
};

struct KernelSpec {
  std::string file;  // The spec itself. All paths are from the working directory.
  std::string source;
  std::vector<std::string> include;
  std::string kernel;  // "reduce6<float, BLOCK>"
  std::string op = "sum";
  Type type = Type::f32;
  std::vector<std::string> arguments;
  KernelFinish finish = KernelFinish::result;
  std::string elements_per_block = "block";
  std::string rows_per_block;  // Empty for a 1-D grid.
  std::string shared_bytes = "0";
  std::map<std::string, std::vector<std::string>> swept;  // Compile-time parameters, with their values.
  std::map<std::string, std::string> tied;                // Those that are expressions of the launch.
  std::vector<std::string> constraints;
  // At most one: the spec of the old tree, for `gate --against`. A report does not store it.
  std::vector<KernelSpec> old_spec;
  Layout layout = Layout::whole;  // Or rows or columns.
  // The check reads these from the spec itself, so a report does not store them.
  std::vector<Requirement> required;
  double max_error = 0;  // In the unit of Reading::error; 0 allows what any order of adding can cause.
  std::optional<CurrentLaunch> current;
  std::optional<CaseSpec> as_case;

  [[nodiscard]] bool is_reduction() const { return !as_case || as_case->is_reduction; }

  bool operator==(const KernelSpec&) const = default;
};

// The input of a user's kernel. A 1-D array is one row.
struct Extent {
  u64 rows = 1;
  u64 columns = 1;
  u64 pitch = 1;

  [[nodiscard]] u64 elements() const { return rows * columns; }
  // How many of them make up one output.
  [[nodiscard]] u64 length(Layout layout) const {
    return layout == Layout::rows ? columns : layout == Layout::columns ? rows : elements();
  }
  bool operator==(const Extent&) const = default;
};

struct OperatorSpec {
  std::string file;
  std::string expression;  // "CountEqual<int>{3}"
  // Guesses, until the harness has compiled the operator.
  u32 state_bytes = 8;
  u32 result_bytes = 8;
  bool order_free = false;
  std::string old_file;  // The old tree's copy of `file`, for `gate --against`. A report does not store it.

  bool operator==(const OperatorSpec&) const = default;
};

// "reduce6" for "app::reduce6<float, BLOCK>"; likewise for an operator's expression.
inline std::string plain_name(std::string_view expression) {
  expression = expression.substr(0, expression.find_first_of("<{( "));
  return std::string(expression.substr(expression.rfind(':') + 1));
}

// No built-in variant has a colon in its name.
inline constexpr std::string_view case_prefix = "case:";
inline std::string variant_name(const KernelSpec& spec) {
  return std::string(spec.as_case ? case_prefix : "own:") + plain_name(spec.kernel);
}

}  // namespace redtune::harness
