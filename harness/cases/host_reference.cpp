#include "harness/cases/host_reference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "harness/cases/describe.hpp"
#include "harness/data/numbers.hpp"
#include "harness/data/tolerance.hpp"
#include "harness/data/trials.hpp"
#include "harness/user/expectation.hpp"
#include "runtime/heartbeat.hpp"

namespace redtune::harness {
namespace {

using Kind = Data::Kind;

constexpr u64 most_kept_bytes = u64{2} << 30;

// Nothing is known of the function, so these stay within what squares and exponentials can take.
Pattern leading_pattern(Data data, Type type, u64 length) {
  const auto spiked = [&](double background, double spike) {
    return Pattern{Pattern::Kind::spike,
                   type,
                   1,
                   background,
                   spike,
                   1,
                   data.place == Data::last ? length - 1 : data.place};
  };
  switch (data.kind) {
    case Kind::spike: return spiked(0, 16);
    case Kind::other_sign: return spiked(0, -16);
    case Kind::huge: return spiked(0, 100);  // Its exponential overflows an f32.
    case Kind::infinite: return spiked(1, std::numeric_limits<double>::infinity());
    case Kind::nan: return spiked(1, std::numeric_limits<double>::quiet_NaN());
    case Kind::losing_end: return {Pattern::Kind::scattered, type, 1, -1, -4, 2};
    case Kind::uniform: return {Pattern::Kind::uniform, type, 1};
    default: return {Pattern::Kind::small, type, 1};
  }
}

// Writes the inputs whose values redtune makes, and says what they are.
std::string load_patterns(Hardware& hardware, const BoundCase& bound, Data data, char* inputs,
                          std::span<const char> file) {
  // At small shapes, other inputs may have as many elements as the leading one.
  const std::optional<size_t> leading = leading_input(bound.loaded.outline());
  std::string text = leading ? "" : "the case's own data";
  for (size_t index = 0; index < bound.declared.buffers.size(); ++index) {
    const DeclaredBuffer& buffer = bound.declared.buffers[index];
    if (!buffer.is_read() || buffer.given || buffer.count() == 0) continue;
    char* input = inputs + bound.placement.input_offset(index);
    if (index != leading || buffer.count() != bound.extent.elements()) {
      // Never zero, so that a product keeps the leading input's planted value.
      const bool fractions = data.kind == Kind::uniform && is_real(buffer.type);
      hardware.load(
          input, {Layout::whole, 1, buffer.count(), buffer.count(), 0, 0, {buffer.element_bytes}},
          {fractions ? Pattern::Kind::uniform : Pattern::Kind::small, buffer.type, scramble(2, index)});
    } else if (data.kind == Kind::file) {
      hardware.copy(input, file.data(), file.size());
      text = "the input file";
    } else {
      const Data suited = data.kind == Kind::uniform && !is_real(buffer.type) ? Data{} : data;
      const Pattern pattern = leading_pattern(suited, buffer.type, bound.extent.length(bound.spec.layout));
      hardware.load(input, problem_of(bound.spec, bound.extent), pattern);
      text = describe(pattern);
    }
  }
  return text.empty() ? "small whole numbers" : text;
}

double largest_finite(std::span<const double> values) {
  double largest = 0;
  for (const double value : values)
    largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
  return largest;
}

// Replaces the terms with their reduction. Returns the size of the numbers that a kernel adds on its way.
double reduce_terms(const BoundCase& bound, size_t index, std::vector<double>& values) {
  const ExpectedReduction& reduction = bound.declared.buffers[index].reduction.value();
  const OperatorRow& row = operator_row(reduction.op);
  const Problem problem = {layout_of_reduction(bound.loaded.outline().buffers.at(index)),
                           reduction.rows,
                           reduction.columns,
                           reduction.columns,
                           0,
                           0,
                           {sizeof(double)}};
  const std::vector<Answer> all =
      answers(reduction.op, problem, {Pattern::Kind::wide, Type::f64}, values.data(), true);
  const double length = static_cast<double>(values.size()) / static_cast<double>(all.size());
  double size = 0;
  values.clear();
  for (const Answer& answer : all) {
    values.push_back(row.shape == ResultShape::indexed ? static_cast<double>(answer.index)
                                                       : static_cast<double>(answer.value));
    if (row.shape == ResultShape::pair) values.push_back(static_cast<double>(answer.second));
    if (std::isfinite(answer.scale)) size = std::max(size, static_cast<double>(answer.scale));
  }
  if (values.size() != bound.declared.buffers[index].count())
    throw InputError(fmt::format("the case {}: buffer {} does not fit its reduction at every shape",
                                 bound.spec.kernel, index + 1));
  if (selects(row.tally) || row.tally == Tally::norm) return 0;
  return row.tally == Tally::sum || row.tally == Tally::count ? size : size / length;
}

// How many terms one of the output's results may be made of.
double terms_of(const BoundCase& bound, const DeclaredBuffer& output) {
  if (output.reduction && selects(operator_row(output.reduction->op).tally)) return 1;
  const u64 elements =
      output.reduction ? output.reduction->rows * output.reduction->columns : bound.extent.elements();
  if (output.count() < elements)
    return 2 * static_cast<double>(elements) / static_cast<double>(std::max<u64>(output.count(), 1));
  return static_cast<double>(std::max(bound.extent.rows, bound.extent.columns));
}

// A few roundings to the output's type, and a few for each term in f32 or better.
void set_tolerance(const BoundCase& bound, double size, ExpectedOutput& output) {
  const DeclaredBuffer& buffer = bound.declared.buffers[output.buffer];
  if (!is_real(buffer.type)) return;
  const double roundoff = std::ldexp(1.0, -precision_bits(buffer.type));
  const double working = std::min(roundoff, std::ldexp(1.0, -precision_bits(Type::f32)));
  const double share = bound.spec.max_error > 0
                           ? bound.spec.max_error * roundoff
                           : std::min(8 * roundoff + 4 * (terms_of(bound, buffer) + 8) * working, 0.25);
  output.unit = size * roundoff;
  output.tolerance = share * size + std::ldexp(1.0, 1 - max_exponent(buffer.type));
  if (size > largest_number(buffer.type) / 2) output.tolerance = -output.tolerance;
}

HostReference work_out(Hardware& hardware, const BoundCase& bound, const char* inputs) {
  const std::vector<DeclaredBuffer>& buffers = bound.declared.buffers;
  HostReference reference = {.given = std::vector<std::vector<char>>(buffers.size())};
  Evaluation evaluation = {.inputs = reference.given};
  for (size_t index = 0; index < buffers.size(); ++index) {
    if (!buffers[index].is_read() || buffers[index].given) continue;
    evaluation.inputs[index].resize(buffers[index].bytes());
    hardware.copy(evaluation.inputs[index].data(), inputs + bound.placement.input_offset(index),
                  buffers[index].bytes());
  }
  // Terms of both signs may cancel, so the size of a result is also taken from the inputs' magnitudes.
  std::vector<double> sizes(buffers.size());
  for (const bool magnitudes : {false, true}) {
    evaluation.magnitudes = magnitudes;
    bound.loaded.evaluate(bound.extent, bound.axes, evaluation);
    ++heartbeat;
    for (size_t index = 0; index < buffers.size(); ++index) {
      if (!magnitudes && buffers[index].given) reference.given[index] = evaluation.inputs[index];
      if (!buffers[index].expected) continue;
      std::vector<double>& values = evaluation.values.at(index);
      if (buffers[index].reduction) sizes[index] = std::max(sizes[index], reduce_terms(bound, index, values));
      sizes[index] = std::max(sizes[index], largest_finite(values));
      if (!magnitudes) reference.outputs.push_back({index, std::move(values)});
    }
  }
  for (ExpectedOutput& output : reference.outputs) set_tolerance(bound, sizes[output.buffer], output);
  return reference;
}

std::string key_of(const BoundCase& bound, Data data, std::span<const char> file) {
  return fmt::format("{} {} {} {} {} {} {} {}", bound.spec.as_case->key, bound.spec.kernel, bound.extent.rows,
                     bound.extent.columns, std::to_underlying(data.kind), data.place,
                     shared_buffers_of(bound.declared),
                     std::hash<std::string_view>()(std::string_view(file)));
}

u64 bytes_in(const HostReference& reference) {
  u64 bytes = 0;
  for (const std::vector<char>& input : reference.given) bytes += input.size();
  for (const ExpectedOutput& output : reference.outputs) bytes += output.values.size() * sizeof(double);
  return bytes;
}

template <class T>
void read_output(const BoundCase& bound, const HostReference& reference, const ExpectedOutput& output,
                 const T* results, Reading& reading) {
  double error = 0;
  for (u64 i = 0; i < output.values.size(); ++i) {
    const auto result = value_of_element<double>(results[i]);
    const double expected = output.values[i];
    if (std::isfinite(result - expected)) error = std::max(error, std::abs(result - expected));
    const bool right =
        std::is_integral_v<T> ? result == expected : is_within(result, expected, output.tolerance);
    if (right || !reading.matches) continue;
    reading.matches = false;
    reading.value = result;
    reading.expected = expected;
    if (reference.is_required)
      reading.flaw = mismatch_text(bound, reference, output, i, value_of_element(results[i]));
  }
  if (output.unit > 0 && reference.is_required) reading.error = std::max(reading.error, error / output.unit);
  const std::string_view bits(reinterpret_cast<const char*>(results), output.values.size() * sizeof(T));
  reading.digest = scramble(reading.digest, std::hash<std::string_view>()(bits));
}

}  // namespace

std::shared_ptr<const HostReference> HostReferences::load(Hardware& hardware, const BoundCase& bound,
                                                          Data data, char* inputs,
                                                          std::span<const char> file) {
  std::string text = load_patterns(hardware, bound, data, inputs, file);
  const std::string key = key_of(bound, data, file);
  if (!known_.contains(key)) {
    HostReference made = work_out(hardware, bound, inputs);
    made.data = std::move(text);
    const auto asks = [&](Requirement what) { return std::ranges::contains(bound.spec.required, what); };
    made.is_required = data.kind == Kind::nan ? asks(Requirement::nan)
                                              : data.kind != Kind::infinite || asks(Requirement::infinity);
    bytes_ += bytes_in(made);
    if (bytes_ > most_kept_bytes) {
      known_.clear();
      bytes_ = bytes_in(made);
    }
    known_[key] = std::make_shared<const HostReference>(std::move(made));
  }
  const std::shared_ptr<const HostReference> reference = known_.at(key);
  for (const auto& [index, elements] : std::views::enumerate(reference->given)) {
    if (!elements.empty())
      hardware.copy(inputs + bound.placement.input_offset(index), elements.data(), elements.size());
  }
  return reference;
}

Reading read_outputs(const BoundCase& bound, const HostReference& reference, const char* scratch) {
  Reading reading = {.exact = false};
  for (const ExpectedOutput& output : reference.outputs) {
    const Zone& zone = bound.placement.zone(output.buffer);
    with_type(zone.type, [&]<class T>(T) {
      read_output(bound, reference, output, reinterpret_cast<const T*>(scratch + zone.offset), reading);
    });
  }
  return reading;
}

std::string mismatch_text(const BoundCase& bound, const HostReference& reference,
                          const ExpectedOutput& output, u64 element, long double result) {
  const DeclaredBuffer& buffer = bound.declared.buffers[output.buffer];
  std::string place;
  if (buffer.count() > 1) {
    place = buffer.rows == 1
                ? fmt::format(" for element {}", element)
                : fmt::format(" for row {}, column {}", element / buffer.columns, element % buffer.columns);
  }
  if (reference.outputs.size() > 1) place += fmt::format(" in buffer {}", output.buffer + 1);
  return fmt::format("got {}, expected {}{}, on {}", number_text(result, buffer.type),
                     number_text(output.values.at(element), buffer.type), place, reference.data);
}

}  // namespace redtune::harness
