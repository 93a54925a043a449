// HTML and SVG. Text enters Markup only through its constructor, which escapes it.
#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <fmt/format.h>

#include "tuner/base/text.hpp"

namespace redtune::tuner::page {

class Markup {
 public:
  Markup() = default;
  Markup(std::string_view text) : source_(escape_xml(text)) {}
  Markup(const std::string& text) : Markup(std::string_view(text)) {}
  Markup(const char* text) : Markup(std::string_view(text)) {}

  // For the program's own constants only.
  static Markup trusted(std::string_view source) {
    Markup markup;
    markup.source_ = source;
    return markup;
  }

  Markup& operator+=(const Markup& more) {
    source_ += more.source_;
    return *this;
  }
  [[nodiscard]] const std::string& source() const { return source_; }

 private:
  std::string source_;
};

template <class Value>
auto as_argument(const Value& value) {
  if constexpr (std::is_arithmetic_v<Value>) {
    return value;
  } else {
    return Markup(value).source();
  }
}

// Like fmt::format, but every value that is neither a number nor Markup is escaped.
template <class... Values>
Markup markup(fmt::format_string<decltype(as_argument(std::declval<Values>()))...> pattern,
              const Values&... values) {
  return Markup::trusted(fmt::format(pattern, as_argument(values)...));
}

struct Row {
  std::vector<Markup> cells;
  std::string style;  // A class of page.css.
};

// Scrolls sideways on a narrow screen.
Markup table(const std::vector<Column>& columns, const std::vector<Row>& rows);

// Filled to `share` of its width.
Markup bar(double share);

}  // namespace redtune::tuner::page
