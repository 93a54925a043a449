#include "harness/host/result_text.hpp"

#include <fmt/format.h>

#include "runtime/dispatch.hpp"
#include "runtime/files/npy.hpp"

namespace redtune::harness {
namespace {

constexpr size_t index_place = offsetof(ArgResult<char>, index);

// A float is written as the double that equals it, so that a reader gets the same value.
std::string number_at(Type type, const char* place, std::string_view quote) {
  return with_type(type, [&]<class T>(T value) {
    std::memcpy(static_cast<void*>(&value), place, sizeof(T));
    if constexpr (is_float<T>) {
      const double real = widen(value);
      if (std::isfinite(real)) return fmt::to_string(real);
      return fmt::format("{0}{1}{0}", quote, std::isnan(real) ? std::abs(real) : real);
    } else {
      return fmt::to_string(widen(value));
    }
  });
}

std::string entry_at(const ResultFormat& format, const char* result, bool json) {
  const std::string_view quote = json ? "\"" : "";
  if (format.indexed) return number_at(Type::i64, result + index_place, quote);
  std::string first = number_at(format.type, result, quote);
  if (format.values == 1) return first;
  const std::string second = number_at(format.type, result + format.value_bytes, quote);
  return json ? fmt::format("[{}, {}]", first, second) : fmt::format("{} {}", first, second);
}

}  // namespace

std::string results_as_text(const ResultFormat& format, std::span<const char> results) {
  std::string text;
  for (size_t place = 0; place < results.size(); place += format.bytes()) {
    text += entry_at(format, &results[place], false) + '\n';
  }
  return text;
}

std::string results_as_json(const ResultFormat& format, std::span<const char> results) {
  std::string text = R"({"result": [)";
  for (size_t place = 0; place < results.size(); place += format.bytes()) {
    text += (place == 0 ? "" : ", ") + entry_at(format, &results[place], true);
  }
  return text += "]}\n";
}

std::string results_as_npy(const ResultFormat& format, std::span<const char> results,
                           std::vector<u64> shape) {
  if (format.values > 1) shape.push_back(format.values);
  if (!format.indexed) return format_npy(format.type, shape, results.data());
  std::vector<i64> indices(results.size() / format.bytes());
  for (size_t i = 0; i < indices.size(); ++i) {
    std::memcpy(&indices[i], &results[i * format.bytes() + index_place], sizeof(i64));
  }
  return format_npy(Type::i64, shape, indices.data());
}

}  // namespace redtune::harness
