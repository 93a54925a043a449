#include "tuner/json/fields.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/ranges.h>

#include "tuner/base/text.hpp"
#include "tuner/report/describe.hpp"

namespace redtune::tuner::json {
namespace {

// Far past any time or rate, and small enough that sums of squares stay finite.
constexpr double max_real = 1e18;

template <class T>
T whole_number(const Input& in) {
  constexpr T max = std::numeric_limits<T>::max();
  const bool natural = in.is_number_unsigned() || (in.is_number_integer() && in.get<i64>() >= 0);
  if (!natural || std::cmp_greater(in.get<u64>(), max))
    reject(in, fmt::format("a whole number from 0 to {}", max));
  return in.get<T>();
}

}  // namespace

FieldError::FieldError(std::string path, std::string complaint)
    : InputError(fmt::format("{} {}",
                             path.empty() ? "the top level" : printable(path.substr(path[0] == '.' ? 1 : 0)),
                             complaint)),
      path(std::move(path)),
      complaint(std::move(complaint)) {}

void reject(const Input& value, std::string_view expectation) {
  constexpr size_t max_quoted = 60;
  std::string found = value.is_object() ? "an object" : fmt::format("an array of {}", value.size());
  if (!value.is_structured()) found = value.dump(-1, ' ', true, Input::error_handler_t::replace);
  if (found.size() > max_quoted) found = found.substr(0, max_quoted) + "...";
  throw FieldError("", fmt::format("is {}; expected {}", found, expectation));
}

void reject_member(std::string_view key, std::string complaint) {
  throw FieldError(fmt::format(".{}", key), std::move(complaint));
}

Reader Reader::of(const Input& value) {
  if (!value.is_object()) reject(value, "an object");
  return {value};
}

void Reader::read(const Input& in, bool& value) {
  if (!in.is_boolean()) reject(in, "true or false");
  value = in.get<bool>();
}

void Reader::read(const Input& in, std::string& value) {
  if (!in.is_string()) reject(in, "a string");
  value = in.get<std::string>();
}

void Reader::read(const Input& in, double& value) {
  if (!in.is_number() || in.get<double>() < 0 || in.get<double>() > max_real) {
    reject(in, fmt::format("a number from 0 to {:g}", max_real));
  }
  value = in.get<double>();
}

void Reader::read(const Input& in, u32& value) { value = whole_number<u32>(in); }
void Reader::read(const Input& in, u64& value) { value = whole_number<u64>(in); }

void Reader::read(const Input& in, i64& value) {
  if (in.is_number_unsigned()) {
    value = whole_number<i64>(in);
    return;
  }
  if (!in.is_number_integer()) reject(in, "a whole number of either sign");
  value = in.get<i64>();
}

void Reader::read(const Input& in, Dim3& value) {
  if (!in.is_array() || in.size() != 3) reject(in, "[x, y, z]");
  std::vector<u32> sides;
  read(in, sides);
  value = {sides[0], sides[1], sides[2]};
}

void Reader::read(const Input& in, Grid& value) {
  const std::string text = in.is_string() ? in.get<std::string>() : "";
  u32 count = 0;
  std::from_chars(text.data(), text.data() + text.size(), count);
  for (const Grid grid :
       {Grid::cover(), Grid::resident(), Grid::per_multiprocessor(count), Grid::blocks(count)}) {
    value = grid;
    if (describe(grid) == text) return;
  }
  reject(in, R"(a rule such as "264", "2sm" or "cover")");
}

size_t Reader::index_of(const Input& in, std::span<const std::string_view> names) {
  const auto found =
      in.is_string() ? std::ranges::find(names, in.get_ref<const std::string&>()) : names.end();
  if (found == names.end()) reject(in, fmt::format("one of {}", fmt::join(names, ", ")));
  return found - names.begin();
}

Output Writer::write(double value) { return std::round(value * 1e4) / 1e4; }
Output Writer::write(Dim3 value) { return {value.x, value.y, value.z}; }
Output Writer::write(Grid value) { return describe(value); }

}  // namespace redtune::tuner::json
