#include "tests/kernels/reference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "harness/catalog.hpp"
#include "tests/kernels/exact_totals.hpp"

namespace redtune::test {
namespace {

using Numbers = std::vector<Number>;

// One number of an output.
struct Field {
  Type type;
  u32 offset_bytes;
  Number value;
  Number tolerance = 0;
  bool may_overflow = false;
};

bool is_floating(Type type) { return type <= Type::f64; }
bool is_unsigned(Type type) {
  return type == Type::u8 || type == Type::u16 || type == Type::u32 || type == Type::u64;
}
Type real_type(Type type) { return type < Type::f64 ? Type::f32 : Type::f64; }

// 64 units of roundoff.
Number error_bound(Type real) { return real == Type::f32 ? 0x1p-18L : 0x1p-47L; }

Numbers elements_of(const Case& test, u64 output) {
  const Problem& problem = test.problem;
  const u32 bytes = bytes_of(test.subject.type);
  Numbers numbers;
  const auto take = [&](u64 first, u64 count, u64 step) {
    for (u64 i = 0; i < count; ++i) {
      numbers.push_back(load_number(test.subject.type, &test.input.at((first + i * step) * bytes)));
    }
  };
  if (!test.view_outputs.empty()) {
    for (const i64 element : test.view_elements)
      take(test.origin_bytes / bytes + test.view_outputs.at(output) + element, 1, 0);
    return numbers;
  }
  switch (problem.layout) {
    case Layout::whole:
      for (u64 row = 0; row < problem.rows; ++row) take(row * problem.pitch, problem.columns, 1);
      break;
    case Layout::rows: take(output * problem.pitch, problem.columns, 1); break;
    case Layout::columns: take(output, problem.rows, problem.pitch); break;
    default: take(test.offsets[output], test.offsets[output + 1] - test.offsets[output], 1);
  }
  return numbers;
}

// By halves, so that the reference's own error stays far below that of a double.
template <class Term>
Number total(std::span<const Number> numbers, Term term) {
  if (numbers.size() <= 1) return numbers.empty() ? 0 : term(numbers[0]);
  return total(numbers.first(numbers.size() / 2), term) + total(numbers.subspan(numbers.size() / 2), term);
}

Number sum_of(const Numbers& numbers) {
  return total(numbers, [](Number x) { return x; });
}

Number magnitude_of(const Numbers& numbers) {
  return total(numbers, [](Number x) { return std::abs(x); });
}

Field sum(const Case& test, const Numbers& numbers) {
  const Type type = test.subject.type;
  if (is_floating(type)) {
    const Number magnitude = magnitude_of(numbers);
    const bool exact = test.values == Values::small_integers && magnitude <= 0x1p24L;
    return {real_type(type), 0, sum_of(numbers), exact ? 0 : error_bound(real_type(type)) * magnitude};
  }
  u64 wrapped = 0;
  for (const Number x : numbers) wrapped += x < 0 ? -static_cast<u64>(-x) : static_cast<u64>(x);
  if (is_unsigned(type)) return {Type::u64, 0, static_cast<Number>(wrapped)};
  return {Type::i64, 0, static_cast<Number>(static_cast<i64>(wrapped))};
}

// A result whose exact value is past the type's range must be infinite, unless the error may bring it back.
Field rounded(Type real, Number value, Number tolerance, int least_steps) {
  const bool is_double = real == Type::f64;
  const Number least = is_double ? 0x1p-1074L : 0x1p-149L;
  const Number largest = is_double ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max();
  if (std::abs(value) - tolerance > largest) value *= std::numeric_limits<Number>::infinity();
  return {real, 0, value, tolerance + least_steps * least, std::abs(value) + tolerance > largest};
}

// The mean, the variance or the norm, from exact totals.
Field moment(std::string_view op, Type type, const Numbers& numbers) {
  const Type real = real_type(type);
  const auto count = static_cast<Number>(numbers.size());
  const ExactTotals exact = exact_totals(numbers);
  const Number few_roundings = 0x1p-50L;  // All that exact totals of integers get.
  if (op == "mean") {
    const Number error =
        is_floating(type) ? error_bound(real) * magnitude_of(numbers) : few_roundings * std::abs(exact.sum);
    Field mean = rounded(real, exact.sum / count, error / count, 1);
    mean.may_overflow = false;
    return mean;
  }
  if (op == "norm")
    return rounded(real, std::sqrt(exact.squares), error_bound(real) * std::sqrt(exact.squares), 1);
  const Number variance = exact.spread / (count * count);
  return rounded(real, variance,
                 (bytes_of(type) == 1 ? few_roundings : std::max(error_bound(real), 0x1p-40L)) * variance, 4);
}

// The mean comes from the variance's sums, so it has the variance's bound on the scale of the spread.
std::vector<Field> mean_and_variance(Type type, const Numbers& numbers) {
  Field mean = moment("mean", type, numbers);
  Field variance = moment("var", type, numbers);
  variance.offset_bytes = bytes_of(variance.type);
  const Number deviation = std::sqrt(exact_totals(numbers).spread) / numbers.size();
  mean.tolerance += std::max(error_bound(mean.type), 0x1p-40L) * (std::abs(mean.value) + deviation);
  if (std::isnan(variance.value)) mean.value = NAN;
  return {mean, variance};
}

Field largest_magnitude(Type type, const Numbers& numbers) {
  Number largest = 0;
  for (const Number x : numbers) largest = std::isnan(x) || std::abs(x) > largest ? std::abs(x) : largest;
  const bool is_signed = !is_floating(type) && !is_unsigned(type);
  return {static_cast<Type>(static_cast<int>(type) + (is_signed ? 1 : 0)), 0, largest};
}

// The extreme's value and its index.
std::vector<Field> extreme(Type type, const Numbers& numbers, bool highest) {
  auto found = std::ranges::find_if(numbers, [](Number x) { return std::isnan(x); });
  if (found == numbers.end()) {
    found = highest ? std::ranges::max_element(numbers) : std::ranges::min_element(numbers);
  }
  if (found != numbers.end()) {
    return {{type, 0, *found}, {Type::i64, 8, static_cast<Number>(found - numbers.begin())}};
  }
  const int bits = 8 * bytes_of(type) - (is_unsigned(type) ? 0 : 1);
  const Number range = is_floating(type) ? std::numeric_limits<Number>::infinity() : std::ldexp(1.0L, bits);
  const Number lowest = is_unsigned(type) ? 0 : -range;
  return {{type, 0, highest ? lowest : range - 1}, {Type::i64, 8, -1}};
}

std::vector<Field> expected(const Case& test, const Numbers& numbers) {
  const std::string& op = test.subject.op;
  const Type type = test.subject.type;
  const auto count = static_cast<Number>(numbers.size());
  if (op == "sum") return {sum(test, numbers)};
  if (op == "count") return {{Type::u64, 0, count - std::ranges::count(numbers, 0)}};
  if (op == "min" || op == "max") return {extreme(type, numbers, op == "max")[0]};
  if (op == "argmin" || op == "argmax") return extreme(type, numbers, op == "argmax");
  if (op == "minmax") {
    return {extreme(type, numbers, false)[0], {type, bytes_of(type), extreme(type, numbers, true)[0].value}};
  }
  if (op == "absmax") return {largest_magnitude(type, numbers)};
  if (op == "meanvar") return mean_and_variance(type, numbers);
  return {moment(op, type, numbers)};
}

bool agrees(Number found, const Field& field) {
  if (std::isnan(field.value)) return std::isnan(found);
  if (std::isinf(field.value)) return found == field.value;
  if (std::isinf(found)) return field.may_overflow && found > 0;
  return std::abs(found - field.value) <= field.tolerance;
}

}  // namespace

std::string mismatch(const Case& test, std::span<const std::byte> output) {
  if (output.size() != written_bytes(test.problem)) return "the output has the wrong size";
  for (u64 i = 0; i < output_count(test.problem); ++i) {
    const Numbers numbers = elements_of(test, i);
    for (const Field& field : expected(test, numbers)) {
      const Number found =
          load_number(field.type, &output[i * test.problem.traits.result_bytes + field.offset_bytes]);
      if (agrees(found, field)) continue;
      return fmt::format("output {} (of {} elements) has {} at byte {}; expected {} within {}", i,
                         numbers.size(), found, field.offset_bytes, field.value, field.tolerance);
    }
  }
  return {};
}

}  // namespace redtune::test
