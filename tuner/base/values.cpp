#include "tuner/base/values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <utility>

namespace redtune::tuner {

using harness::LengthLaw;

namespace {

constexpr std::array<std::string_view, 3> law_names = {"uniform", "equal", "pareto"};  // Kind, after `none`.
constexpr u64 max_segment_length = u64{1} << 48;

template <class Number>
struct Quantity {
  Number number{};
  std::string unit;
  std::errc error{};
};

template <class Number>
Quantity<Number> read_quantity(std::string_view text) {
  const std::string clean = normalized(text);
  Quantity<Number> quantity;
  const auto [rest, error] = std::from_chars(clean.data(), clean.data() + clean.size(), quantity.number);
  quantity.unit = normalized(std::string_view(rest, clean.data() + clean.size()));
  quantity.error = error;
  return quantity;
}

bool is_positive(const Quantity<double>& quantity) {
  return quantity.error == std::errc{} && std::isfinite(quantity.number) && quantity.number > 0;
}

}  // namespace

std::string normalized(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  std::string lower(text.substr(0, text.find_last_not_of(spaces) + 1));
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::vector<std::string> split(std::string_view text, std::string_view separator) {
  const std::string clean = normalized(text);
  std::vector<std::string> pieces;
  for (size_t start = 0; start <= clean.size();) {
    const size_t end = std::min(clean.find(separator, start), clean.size());
    pieces.push_back(normalized(std::string_view(clean).substr(start, end - start)));
    start = end + separator.size();
  }
  return pieces;
}

std::string in_quotes(std::string_view text) {
  constexpr size_t longest = 80;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(shown, [](unsigned char c) { return std::iscntrl(c) != 0; }, '?');
  return fmt::format("'{}{}'", shown, text.size() > longest ? "..." : "");
}

u64 parse_count(std::string_view text, Range allowed) {
  constexpr std::array<std::string_view, 5> units = {"", "ki", "mi", "gi", "ti"};
  const auto out_of_range = [&] {
    return InputError(fmt::format("{} is not between {} and {}", in_quotes(text), allowed.min, allowed.max));
  };
  auto [number, unit, error] = read_quantity<u64>(text);
  u64 shift = 0;
  if (number == 2 && unit.starts_with('^')) {
    const auto exponent = read_quantity<u64>(unit.substr(1));
    number = 1;
    shift = exponent.number;
    error = exponent.unit.empty() ? exponent.error : std::errc::invalid_argument;
  } else if (const auto* found = std::ranges::find(units, unit); found != units.end()) {
    shift = 10 * static_cast<u64>(found - units.begin());
  } else {  // That includes 16M, which some mean as 16000000 and others as 16Mi.
    error = std::errc::invalid_argument;
  }
  if (error == std::errc::invalid_argument) {
    throw InputError(
        fmt::format("{} is not a whole number such as 4096, 2^24, 32Ki, 16Mi or 1Gi", in_quotes(text)));
  }
  if (error != std::errc{} || shift > 63 || number > (allowed.max >> shift) ||
      (number << shift) < allowed.min) {
    throw out_of_range();
  }
  return number << shift;
}

std::vector<i64> parse_integers(std::string_view text) {
  std::vector<i64> numbers;
  for (const std::string& piece : split(text, ",")) {
    const bool negative = piece.starts_with('-');
    const auto size =
        static_cast<i64>(parse_count(piece.substr(negative ? 1 : 0), {0, std::numeric_limits<i64>::max()}));
    numbers.push_back(negative ? -size : size);
  }
  return numbers;
}

double parse_duration_s(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, double>, 6> units = {
      {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}}};
  constexpr double longest_s = 1000 * 3600;
  const auto quantity = read_quantity<double>(text);
  for (const auto& [unit, seconds] : units) {
    if (is_positive(quantity) && unit == quantity.unit && quantity.number * seconds <= longest_s) {
      return quantity.number * seconds;
    }
  }
  throw InputError(
      fmt::format("{} is not a time above 0 and up to 1000h, such as 500ms, 10s or 2m", in_quotes(text)));
}

double parse_percentage(std::string_view text) {
  const auto quantity = read_quantity<double>(text);
  // The sign is required: a bare 0.5 could be half a percent or fifty.
  if (!is_positive(quantity) || quantity.unit != "%") {
    throw InputError(fmt::format("{} is not a percentage above 0, such as 2% or 0.5%", in_quotes(text)));
  }
  return quantity.number / 100;
}

size_t parse_choice(std::string_view text, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, normalized(text));
  if (found == names.end()) {
    throw InputError(fmt::format("{} is not one of {}", in_quotes(text), fmt::join(names, ", ")));
  }
  return static_cast<size_t>(found - names.begin());
}

LengthLaw parse_length_law(std::string_view text) {
  const std::vector<std::string> parts = split(text, ":");
  LengthLaw law;
  law.kind = static_cast<LengthLaw::Kind>(parse_choice(parts.front(), law_names) + 1);
  if (parts.size() != (law.kind == LengthLaw::Kind::equal ? 2U : 3U)) {
    throw InputError(fmt::format("{} is not uniform:MIN:MAX, equal:LEN or pareto:MIN:MAX", in_quotes(text)));
  }
  // Lengths that are all zero would never fill the shape.
  law.min = parse_count(parts[1], {law.kind == LengthLaw::Kind::uniform ? 0U : 1U, max_segment_length});
  law.max = parse_count(parts.back(), {std::max<u64>(law.min, 1), max_segment_length});
  return law;
}

std::string length_law_text(const LengthLaw& law) {
  if (law.kind == LengthLaw::Kind::none) return "";
  const std::string_view name = law_names.at(std::to_underlying(law.kind) - 1);
  if (law.kind == LengthLaw::Kind::equal) return fmt::format("{}:{}", name, law.min);
  return fmt::format("{}:{}:{}", name, law.min, law.max);
}

}  // namespace redtune::tuner
