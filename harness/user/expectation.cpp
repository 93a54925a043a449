#include "harness/user/expectation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "harness/data/numbers.hpp"
#include "harness/data/tolerance.hpp"
#include "harness/data/trials.hpp"

namespace redtune::harness {
namespace {

// The value of the lowest bit that is set; infinite for zero.
double lowest_bit(double value) {
  if (value == 0 || !std::isfinite(value)) return std::numeric_limits<double>::infinity();
  int exponent = 0;
  const auto digits = static_cast<u64>(std::ldexp(std::frexp(std::abs(value), &exponent), 53));
  return std::ldexp(static_cast<double>(digits & -digits), exponent - 53);
}

// A power of two of which every element is a multiple; 0 if none is known.
double grain_of(const InputData& input) {
  const Pattern& pattern = input.pattern;
  if (!is_real(pattern.type)) return 1;
  if (input.elements != nullptr) return 0;
  switch (pattern.kind) {
    case Pattern::Kind::small:
    case Pattern::Kind::sparse: return 1;
    case Pattern::Kind::spike:
    case Pattern::Kind::scattered: return std::min(lowest_bit(pattern.background), lowest_bit(pattern.spike));
    default: return 0;
  }
}

u64 low_bits(long double integer, Type type) {
  const u64 bits = integer < 0 ? static_cast<u64>(static_cast<i64>(integer)) : static_cast<u64>(integer);
  return bits << (64 - precision_bits(type));
}

}  // namespace

std::string number_text(long double value, Type type) {
  if (type == Type::f64) return fmt::to_string(static_cast<double>(value));
  return is_real(type) ? fmt::format("{:.9g}", value) : fmt::format("{:.0f}", value);
}

Problem problem_of(const KernelSpec& spec, Extent extent) {
  return {spec.layout, extent.rows, extent.columns, extent.pitch, 0, 0, {bytes_of(spec.type)}};
}

AnswerCache::Answers AnswerCache::get(const std::string& op, const InputData& input, bool real) {
  constexpr u64 most_outputs = 1 << 20;
  const auto& [problem, pattern, elements] = input;
  const auto compute = [&] {
    return std::make_shared<const std::vector<Answer>>(
        answers(op, input.problem, input.pattern, input.elements, real));
  };
  if (pattern.is_flat() || elements != nullptr) return compute();
  const std::string key =
      fmt::format("{} {} {} {} {} {} {} {} {} {} {}", op, real, name_of(problem.layout), problem.rows,
                  problem.columns, static_cast<int>(pattern.kind), name_of(pattern.type), pattern.seed,
                  pattern.background, pattern.spike, pattern.spike_period);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  outputs_ += output_count(problem);
  if (outputs_ > most_outputs) {
    known_.clear();
    outputs_ = output_count(problem);
  }
  return known_[key] = compute();
}

Expectation::Expectation(const KernelSpec& spec, Type output, const InputData& input, AnswerCache& cache)
    : spec_(spec),
      row_(operator_row(spec.op)),
      output_(output),
      input_(input),
      length_(element_count(input.problem) / output_count(input.problem)),
      roundoff_(std::ldexp(1.0, -precision_bits(output))),
      answers_(cache.get(spec.op, input, is_real(output))) {}

bool Expectation::adds_exactly(long double terms) const {
  // Random signs keep every partial sum near the square root of its count.
  const bool cancels =
      input_.pattern.kind == Pattern::Kind::small && input_.elements == nullptr && !is_unsigned(spec_.type);
  if (cancels && precision_bits(output_) >= precision_bits(Type::f32)) return true;
  return terms * roundoff_ <= (row_.tally == Tally::count ? 1 : grain_of(input_));
}

Expectation::Wanted Expectation::selected(long double value) const {
  if (row_.shape == ResultShape::indexed) return {value};
  if (!is_real(output_)) {
    return {.value = value,
            .judged = value >= lowest_number(output_) && value <= largest_number(output_) &&
                      value == std::trunc(value)};
  }
  u64 rounded = 0;
  store_number(output_, value, &rounded);
  return {load_number(output_, &rounded)};
}

// `size` is what the error is measured against, and `share` how much of that it may be. `terms` is the
// largest number on the way to the result.
Expectation::Wanted Expectation::rounded(long double value, long double size, double share,
                                         long double terms) const {
  if (spec_.max_error > 0) share = std::min(share, spec_.max_error * roundoff_);
  const double flushed_denormals = std::ldexp(1.0, 1 - max_exponent(output_));
  const auto tolerance = static_cast<double>(share * size) + flushed_denormals;
  const bool may_overflow = std::isfinite(terms) && terms > largest_number(output_) / 2;
  return {value, may_overflow ? -tolerance : tolerance, static_cast<double>(size * roundoff_)};
}

Expectation::Wanted Expectation::wanted(const Answer& answer, bool second) const {
  const long double value = second ? answer.second : answer.value;
  const long double terms = answer.scale;
  if (selects(row_.tally)) return selected(value);
  if (!is_real(output_)) {
    // Integers wrap. Floats that are added as integers lose their fractions.
    const bool whole =
        row_.tally == Tally::count || !is_real(spec_.type) || (grain_of(input_) >= 1 && terms <= 0x1p24);
    return {.value = value, .judged = whole};
  }
  const auto n = static_cast<double>(length_);
  if (row_.tally == Tally::sum || row_.tally == Tally::count) {
    if (adds_exactly(terms) && terms <= largest_number(output_)) return {value};
    // Any order adds n terms to within n roundoffs of their magnitudes' sum. The reference may err as much
    // again.
    return rounded(value, terms, 2 * n * roundoff_, terms);
  }
  // These may divide before they add, or update a running mean, so no data makes them exact. They take a few
  // roundings for each element, and some for a division or a root. A lost spike must show even so.
  const double share = std::min(4 * (n + 8) * roundoff_, 0.25);
  if (row_.tally == Tally::norm) return rounded(value, value, share, terms);
  const bool mean_of_pair = row_.tally == Tally::mean_and_variance && !second;
  return rounded(value, mean_of_pair ? std::sqrt(terms / n) : terms / n, share, terms);
}

long double Expectation::element(u64 output, u64 index) const {
  const auto& [problem, pattern, elements] = input_;
  const Reach reach = reach_of<u64>(problem.layout, problem.rows, problem.columns, nullptr, output);
  const u64 place = reach.first + index * reach.step;
  if (elements != nullptr) return load_number(pattern.type, elements + place * bytes_of(pattern.type));
  if (pattern.kind == Pattern::Kind::spike && index == pattern.spike_place(output, length_))
    return pattern.spike;
  return value_at(pattern, place);
}

bool Expectation::matches(long double result, const Wanted& wanted, u64 output) const {
  if (row_.shape == ResultShape::indexed) {
    if (length_ - 1 > largest_number(output_)) return true;
    if (result < 0 || result >= length_) return false;
    // Of equal elements, any will do.
    const long double found = element(output, static_cast<u64>(result));
    return found == wanted.value || (std::isnan(found) && std::isnan(wanted.value));
  }
  if (!wanted.judged) return true;
  if (!is_real(output_)) return low_bits(result, output_) == low_bits(wanted.value, output_);
  return is_within(static_cast<double>(result), static_cast<double>(wanted.value), wanted.tolerance);
}

// Right kernels differ on these: fmaxf skips a NaN, a compensated sum turns an infinity into one, and a
// maximum often starts from the lowest finite number.
bool Expectation::is_required(long double value) const {
  const auto asks = [&](Requirement what) { return std::ranges::contains(spec_.required, what); };
  if (std::isnan(value)) return asks(Requirement::nan);
  const bool wins =
      (row_.tally == Tally::min) == (value < 0) && selects(row_.tally) && row_.tally != Tally::both_extremes;
  return !std::isinf(value) || wins || asks(Requirement::infinity);
}

std::string Expectation::flaw(u64 output, long double result, long double expected) const {
  std::string text =
      fmt::format("got {}, expected {}", number_text(result, output_), number_text(expected, output_));
  if (spec_.layout != Layout::whole)
    text += fmt::format(" for {} {}", spec_.layout == Layout::rows ? "row" : "column", output);
  return text + ", on " + (input_.elements != nullptr ? "the input file" : describe(input_.pattern));
}

Reading Expectation::read(std::span<const long double> results) const {
  const u64 values = row_.values();
  Reading reading;
  for (u64 i = 0; i < results.size(); ++i) {
    const u64 output = i / values;
    const Answer& answer = (*answers_)[output];
    const Wanted want = wanted(answer, i % values == 1);
    const bool right = matches(results[i], want, output);
    const bool fails = !right && is_required(want.value);
    const long double expected = row_.shape == ResultShape::indexed ? answer.index : want.value;
    if (reading.flaw.empty() && (i == 0 || fails || (!right && reading.matches))) {
      if (fails) reading.flaw = flaw(output, results[i], expected);
      reading.value = static_cast<double>(results[i]);
      reading.expected = static_cast<double>(expected);
      reading.exact = want.tolerance == 0;
      reading.spike = input_.pattern.spike_place(output, length_);
    }
    reading.matches = reading.matches && right;
    if (const auto error = static_cast<double>(std::abs(results[i] - want.value)) / want.unit;
        std::isfinite(error))
      reading.error = std::max(reading.error, error);
    reading.digest = scramble(reading.digest, std::bit_cast<u64>(static_cast<double>(results[i])));
  }
  return reading;
}

}  // namespace redtune::harness
