// Strict conversion between structs and JSON. A struct lists its fields once, in an overload of
//
//   void fields(auto& io, Thing& thing) { io("size", thing.size); io.optional("note", thing.note); }
//
// in this namespace, and that one list both reads and writes it.
#pragma once

#include <concepts>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "redtune/config.hpp"
#include "runtime/errors.hpp"

namespace redtune::tuner::json {

using Input = nlohmann::json;
using Output = nlohmann::ordered_json;

// Gains a step of its path at each level that it passes, so that reading good input builds no strings.
struct FieldError : InputError {
  FieldError(std::string path, std::string complaint);
  std::string path;  // .workloads[2].best.time_us
  std::string complaint;
};

// Throws "expected <expectation>, found <value>".
[[noreturn]] void reject(const Input& value, std::string_view expectation);
[[noreturn]] void reject_member(std::string_view key, std::string complaint);

// Runs `action`, which reads the member or the entry `step`, and names that in any FieldError.
template <class Step>
void within(const Step& step, const auto& action) {
  try {
    action();
  } catch (const FieldError& error) {
    const std::string here = std::is_integral_v<Step> ? fmt::format("[{}]", step) : fmt::format(".{}", step);
    throw FieldError(here + error.path, error.complaint);
  }
}

// Runs `action`, and names the file in any FieldError.
auto within_file(const std::string& file, const auto& action) {
  try {
    return action();
  } catch (const FieldError& error) {
    throw InputError(fmt::format("{}: {}", file, error.what()));
  }
}

// A value that is stored as one of a few words: an enum, or a flag.
template <class T>
struct Named {
  T& value;
  std::span<const std::string_view> names;
};

template <class T, class Names>
Named(T&, const Names&) -> Named<T>;

struct Reader {
  const Input& object;

  template <class T>
  void operator()(const char* key, T&& value) const {
    if (!optional(key, value)) reject_member(key, "is missing");
  }

  // Leaves `value` alone if the member is absent.
  template <class T>
  bool optional(const char* key, T&& value, bool /*written*/ = true) const {
    const auto member = object.find(key);
    if (member == object.end()) return false;
    within(key, [&] { read(*member, value); });
    return true;
  }

  // A member that is an object, of fields that belong to the same struct.
  void group(const char* key, const auto& list) const {
    if (!object.contains(key)) reject_member(key, "is missing");
    within(key, [&] { list(of(object[key])); });
  }

  // A member that follows from the others, and is written for outside readers only.
  void derived(const char* /*key*/, const auto& /*value*/) const {}

  static Reader of(const Input& value);

  static void read(const Input& in, bool& value);
  static void read(const Input& in, std::string& value);
  static void read(const Input& in, double& value);  // No time or rate is negative.
  static void read(const Input& in, u32& value);
  static void read(const Input& in, u64& value);
  static void read(const Input& in, i64& value);
  static void read(const Input& in, Dim3& value);
  static void read(const Input& in, Grid& value);
  static size_t index_of(const Input& in, std::span<const std::string_view> names);

  template <class T>
  static void read(const Input& in, Named<T>& named) {
    named.value = static_cast<T>(index_of(in, named.names));
  }

  template <class T>
  static void read(const Input& in, std::optional<T>& value) {
    value = in.is_null() ? std::nullopt : std::optional(T{});
    if (value) read(in, *value);
  }

  template <class T>
  static void read(const Input& in, std::vector<T>& values) {
    if (!in.is_array()) reject(in, "an array");
    values.clear();
    for (size_t i = 0; i < in.size(); ++i) within(i, [&] { read(in[i], values.emplace_back()); });
  }

  template <class T>
  static void read(const Input& in, std::map<std::string, T>& values) {
    values.clear();
    for (const auto& item : of(in).object.items()) {
      within(item.key(), [&] { read(item.value(), values[item.key()]); });
    }
  }

  template <class T>
  static void read(const Input& in, T& value) {
    const Reader reader = of(in);
    fields(reader, value);
  }
};

struct Writer {
  Output& object;

  void operator()(const char* key, const auto& value) const { object[key] = write(value); }

  void optional(const char* key, const auto& value, bool written = true) const {
    if (written) (*this)(key, value);
  }

  void group(const char* key, const auto& list) const { list(Writer{object[key]}); }
  void derived(const char* key, const auto& value) const { (*this)(key, value); }

  static Output write(double value);  // To four decimals: a tenth of a nanosecond, for times.
  static Output write(Dim3 value);
  static Output write(Grid value);

  template <class T>
  static Output write(const Named<T>& named) {
    return named.names[static_cast<size_t>(named.value)];
  }

  template <class T>
  static Output write(const std::optional<T>& value) {
    return value ? write(*value) : Output();
  }

  template <class T>
  static Output write(const std::vector<T>& values) {
    Output out = Output::array();
    for (const T& value : values) out.push_back(write(value));
    return out;
  }

  template <class T>
  static Output write(const std::map<std::string, T>& values) {
    Output out = Output::object();
    for (const auto& [key, value] : values) out[key] = write(value);
    return out;
  }

  template <class T>
  static Output write(const T& value) {
    if constexpr (std::integral<T> || std::convertible_to<T, std::string_view>) {
      return value;
    } else {
      Output out = Output::object();
      const Writer writer{out};
      // The list of fields is shared with Reader, so it cannot take a const. A Writer only looks.
      fields(writer, const_cast<T&>(value));  // NOLINT(cppcoreguidelines-pro-type-const-cast)
      return out;
    }
  }
};

}  // namespace redtune::tuner::json
