#include "tuner/output/cpp_text.hpp"

#include <fmt/format.h>

#include <limits>

#include "harness/user/expression.hpp"

namespace redtune::tuner {

// Octal escapes end after three digits, unlike hexadecimal ones. A question mark could start a trigraph.
std::string string_literal(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < ' ' || byte > '~') {
      quoted += fmt::format("\\{:03o}", byte);
    } else {
      quoted += c == '"' || c == '\\' || c == '?' ? std::string{'\\', c} : std::string{c};
    }
  }
  return quoted + '"';
}

// A minus sign is no part of a literal, and the lowest number has no positive twin.
std::string integer_literal(i64 value) {
  return value == std::numeric_limits<i64>::min() ? fmt::format("({} - 1)", value + 1)
                                                  : std::to_string(value);
}

std::string as_identifier(std::string_view text) {
  std::string name;
  for (const char c : text) {
    if (!harness::leading_word({&c, 1}).empty()) {
      name += c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  return name.empty() || (name[0] >= '0' && name[0] <= '9') ? "kernel_" + name : name;
}

}  // namespace redtune::tuner
