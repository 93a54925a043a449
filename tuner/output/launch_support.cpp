// A header may depend on nothing of redtune's, so this restates harness/user/expression.cpp and
// kernel_plan.cpp as constexpr C++17. tests/report/launch_header_test.cpp holds the two to the same answers.
#include "tuner/output/launch_support.hpp"

namespace redtune::tuner {

constexpr std::string_view launch_includes = R"code(#include <vector_types.h>

#include <cstdio>
#include <cstdlib>
#include <type_traits>
)code";

constexpr std::string_view launch_support = R"code(
// A 64-bit integer, or why there is none. An error spreads to every result that depends on it.
struct Number {
  long long value = 0;
  const char* error = nullptr;
};

constexpr long long highest = 9223372036854775807;
constexpr Number overflow{0, "an expression of the spec overflows 64 bits"};

constexpr Number from(Number a, Number b, Number result) { return a.error ? a : b.error ? b : result; }
constexpr Number truth(bool holds) { return {holds ? 1 : 0}; }
constexpr Number choose(Number condition, Number a, Number b) {
  return condition.error ? condition : condition.value != 0 ? a : b;
}
constexpr Number operator!(Number a) { return choose(a, {0}, {1}); }
constexpr Number operator&&(Number a, Number b) { return choose(a, !!b, {0}); }
constexpr Number operator||(Number a, Number b) { return choose(a, {1}, !!b); }
constexpr Number operator==(Number a, Number b) { return from(a, b, truth(a.value == b.value)); }
constexpr Number operator!=(Number a, Number b) { return !(a == b); }
constexpr Number operator<(Number a, Number b) { return from(a, b, truth(a.value < b.value)); }
constexpr Number operator>(Number a, Number b) { return b < a; }
constexpr Number operator<=(Number a, Number b) { return !(b < a); }
constexpr Number operator>=(Number a, Number b) { return !(a < b); }
constexpr Number operator|(Number a, Number b) { return from(a, b, {a.value | b.value}); }
constexpr Number operator&(Number a, Number b) { return from(a, b, {a.value & b.value}); }

constexpr Number operator+(Number a, Number b) {
  const bool fits = b.value > 0 ? a.value <= highest - b.value : a.value >= -highest - b.value;
  return from(a, b, fits ? Number{a.value + b.value} : overflow);
}
constexpr Number operator-(Number a, Number b) {
  const bool fits = b.value < 0 ? a.value <= highest + b.value : a.value >= -highest + b.value;
  return from(a, b, fits ? Number{a.value - b.value} : overflow);
}
constexpr Number operator-(Number a) { return Number{0} - a; }
constexpr unsigned long long magnitude(Number a) {
  return a.value < 0 ? 0 - static_cast<unsigned long long>(a.value) : static_cast<unsigned long long>(a.value);
}
constexpr Number operator*(Number a, Number b) {
  const bool fits = b.value == 0 || magnitude(a) <= magnitude({highest}) / magnitude(b);
  return from(a, b, fits ? Number{a.value * b.value} : overflow);
}
constexpr Number divide(Number a, Number b, bool remainder) {
  if (b.value == 0) return from(a, b, {0, "an expression of the spec divides by zero"});
  if (b.value == -1 && a.value < -highest) return from(a, b, overflow);
  return from(a, b, {remainder ? a.value % b.value : a.value / b.value});
}
constexpr Number operator/(Number a, Number b) { return divide(a, b, false); }
constexpr Number operator%(Number a, Number b) { return divide(a, b, true); }
constexpr Number shift(Number a, Number b, bool left) {
  if (b.value < 0 || b.value > 62) return from(a, b, {0, "an expression of the spec shifts out of range"});
  return from(a, b, left ? a * Number{1LL << b.value} : Number{a.value >> b.value});
}
constexpr Number operator<<(Number a, Number b) { return shift(a, b, true); }
constexpr Number operator>>(Number a, Number b) { return shift(a, b, false); }

// With a prefix, since min and max are often macros.
constexpr Number call_min(Number a, Number b) { return choose(a < b, a, b); }
constexpr Number call_max(Number a, Number b) { return choose(a < b, b, a); }
constexpr Number call_ceil_div(Number a, Number b) { return (a + (b - Number{1})) / b; }
constexpr Number call_is_power_of_two(Number a) { return a > Number{0} && !(a & (a - Number{1})); }

// Keeps the first reason for a refusal. Planning goes on after it with harmless values.
struct Checks {
  const char* refusal = nullptr;

  constexpr void require(bool holds, const char* reason) {
    if (!holds && !refusal) refusal = reason;
  }
  constexpr long long value(Number number) {
    require(!number.error, number.error);
    return number.value;
  }
  constexpr long long at_least(long long least, Number number, const char* reason) {
    require(value(number) >= least, reason);
    return number.value < least ? least : number.value;
  }
  constexpr unsigned at_most(unsigned most, long long count, const char* reason) {
    require(count <= most, reason);
    return count <= most ? static_cast<unsigned>(count) : most;
  }
};

// In a constant expression, a call of this is a compile error.
[[noreturn]] inline void launch_is_refused(const char* kernel, const char* reason) {
  ::std::fprintf(stderr, "the tuned launch of %s is refused at this size: %s\n", kernel, reason);
  ::std::abort();
}

// The input of one launch. The pitch is in elements.
struct Extent {
  long long n = 0, rows = 0, columns = 0, pitch = 0;
};

constexpr Extent extent_of(Checks& checks, long long rows, long long columns, long long pitch) {
  checks.require(rows >= 0 && columns >= 0, "a size is negative");
  checks.require(pitch >= columns, "the pitch is less than the columns");
  const long long n = checks.value(Number{rows} * Number{columns});
  return checks.refusal ? Extent{1, 1, 1, 1} : Extent{n, rows, columns, pitch};
}
constexpr Extent extent_of(Checks& checks, long long rows, long long columns) {
  return extent_of(checks, rows, columns, columns);
}
constexpr Extent extent_of(Checks& checks, long long n) { return extent_of(checks, 1, n); }

constexpr long long blocks_to_cover(long long count, long long each) {
  return count / each + (count % each != 0 ? 1 : 0);
}

// A counted grid has `count` blocks, but when it is relaunched, no more than cover the partials.
constexpr long long counted(long long count, long long covering, bool relaunched) {
  return relaunched && covering < count ? covering : count;
}

constexpr unsigned grid_side(Checks& checks, long long blocks, unsigned most) {
  checks.require(blocks > 0, "an empty input has no launch");
  return checks.at_most(most, blocks, "the grid is larger than the GPU allows");
}

constexpr unsigned shared_bytes_of(Checks& checks, Number needed, unsigned tuned, unsigned most) {
  const long long bytes = checks.at_least(0, needed, "shared_bytes is negative");
  return checks.at_most(most, bytes > tuned ? bytes : tuned, "it needs more shared memory than the GPU allows");
}

template <class Parameter>
constexpr bool holds([[maybe_unused]] long long value) {
  if constexpr (::std::is_integral_v<Parameter>) {
    return static_cast<long long>(static_cast<Parameter>(value)) == value &&
           (::std::is_signed_v<Parameter> || value >= 0);
  } else {
    return true;
  }
}

template <class Rules>
class Launch {
 public:
  using Pass = typename Rules::Pass;

  // Taking a pass from a plan that was refused ends the program, so a refusal cannot go unseen.
  class Plan {
   public:
    const char* refusal = nullptr;  // Null if the kernel can take the input.

    constexpr explicit operator bool() const { return !refusal; }
    constexpr int size() const { return count_; }
    constexpr const Pass* begin() const {
      if (refusal) launch_is_refused(Rules::kernel, refusal);
      return passes_;
    }
    constexpr const Pass* end() const { return begin() + count_; }
    constexpr const Pass& operator[](int index) const { return begin()[index]; }

   private:
    friend Launch;
    // A grid has fewer than 2^32 blocks, and each relaunch halves them at least.
    Pass passes_[Rules::relaunches ? 33 : 1] = {};
    int count_ = 0;
  };

  // For a kernel that was compiled with this header's parameters. The sizes are n, or rows and columns and
  // perhaps the pitch. The kernel only gives the types of its parameters.
  template <class... Parameters, class... Sizes>
  static constexpr Plan plan(void (*)(Parameters...), Sizes... sizes) {
    return planned<Parameters...>(true, sizes...);
  }

  // For a caller that compiles or picks a kernel for each pass, by that pass's own parameters.
  template <class... Parameters, class... Sizes>
  static constexpr Plan plan_any_parameters(void (*)(Parameters...), Sizes... sizes) {
    return planned<Parameters...>(false, sizes...);
  }

  // The grid of one launch with this header's block, shared_bytes and parameters. If they do not suit n, it
  // ends the program.
  static constexpr unsigned grid_for(unsigned long long n) {
    if (n == 0 && Rules::grid_count == 0) return 0;
    Checks checks;
    const Extent extent = extent_of(checks, static_cast<long long>(n));
    // A counted grid leaves no more partials than its count, so a larger input is a first pass.
    const Pass pass = pass_on(checks, extent, 0, Rules::relaunches && extent.n <= Rules::grid_count);
    Rules::require_compiled_parameters(checks, pass);
    checks.require(pass.shared_bytes == Rules::shared_bytes, "it needs more shared memory; use plan()");
    if (checks.refusal) launch_is_refused(Rules::kernel, checks.refusal);
    return pass.grid.x;
  }

 private:
  static constexpr Pass pass_on(Checks& checks, Extent extent, int choice, bool relaunched) {
    Pass pass{extent};
    Rules::complete(checks, pass, choice, relaunched);
    checks.require(!relaunched || pass.grid.x == 1 || pass.grid.x < pass.n,
                   "relaunching leaves as many partials as it was given");
    return pass;
  }

  // Where the config for this size refuses it, another may take it.
  template <class... Parameters, class... Sizes>
  static constexpr Plan planned(bool compiled_once, Sizes... sizes) {
    static_assert(sizeof...(Parameters) == Rules::argument_count, "this is not the kernel that was tuned");
    Checks checks;
    const Extent extent = extent_of(checks, static_cast<long long>(sizes)...);
    checks.require(Rules::takes_pitch || extent.pitch == extent.columns, "no argument takes the pitch");
    int first = 0;
    while (Rules::most_elements[first] < extent.n) ++first;
    const Plan preferred = planned_with<Parameters...>(checks, extent, first, compiled_once);
    constexpr int choices = sizeof Rules::most_elements / sizeof(long long);
    for (int step = 1; !preferred && step < choices; ++step) {
      const Plan other = planned_with<Parameters...>(checks, extent, (first + step) % choices, compiled_once);
      if (other) return other;
    }
    return preferred;
  }

  template <class... Parameters>
  static constexpr Plan planned_with(Checks checks, Extent extent, int choice, bool compiled_once) {
    Plan made;
    while (!checks.refusal) {
      const Pass pass = pass_on(checks, extent, choice, made.count_ > 0);
      if (compiled_once) Rules::require_compiled_parameters(checks, pass);
      int argument = 0;
      (checks.require(holds<Parameters>(pass.arguments[argument++]),
                      "an argument is outside the range of the kernel's parameter"), ...);
      made.passes_[made.count_++] = pass;
      if (!Rules::relaunches || pass.grid.x == 1) break;
      extent = extent_of(checks, pass.grid.x);
    }
    made.refusal = checks.refusal;
    if (made.refusal) made.count_ = 0;
    return made;
  }
};
)code";

}  // namespace redtune::tuner
