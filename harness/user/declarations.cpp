#include "harness/user/declarations.hpp"

#include <algorithm>
#include <cctype>

#include "harness/user/expression.hpp"

namespace redtune::harness {
namespace {

using Text = std::string_view;

size_t past(Text text, Text end, size_t from) {
  const size_t place = text.find(end, from);
  return place == Text::npos ? text.size() : place + end.size();
}

// Of the token, comment or directive at the start of `text`.
size_t token_length(Text text) {
  if (text.starts_with("//")) return past(text, "\n", 2);
  if (text.starts_with("/*")) return past(text, "*/", 2);
  if (text.starts_with("R\"")) {
    const size_t body = past(text, "(", 2);
    return past(text, ")" + std::string(text.substr(2, body - 3)) + '"', body);
  }
  size_t length = 1;
  if (text[0] == '#') {
    while (length < text.size() && text[length] != '\n' && !text.substr(length).starts_with("//"))
      length += text[length] == '\\' ? 2 : text[length] == '#' ? 1 : token_length(text.substr(length));
  } else if (text[0] == '"' || text[0] == '\'') {
    while (length < text.size() && text[length] != text[0] && text[length] != '\n')
      length += text[length] == '\\' ? 2 : 1;
    if (length < text.size() && text[length] != '\n') ++length;
  } else if (!leading_word(text).empty()) {
    length = leading_word(text).size();
    while (std::isdigit(static_cast<unsigned char>(text[0])) != 0 && text.substr(length).starts_with('\''))
      length += 1 + leading_word(text.substr(length + 1)).size();
  } else if (text.starts_with("::")) {
    length = 2;
  }
  return std::min(length, text.size());
}

bool is_any(Text token, std::initializer_list<Text> choices) { return std::ranges::contains(choices, token); }
int nesting(Text token) {
  return is_any(token, {"(", "[", "{"}) ? 1 : is_any(token, {")", "]", "}"}) ? -1 : 0;
}

// Words that take parentheses without being the function that is declared.
bool is_attribute(Text token) {
  return token.starts_with("__") || is_any(token, {"alignas", "decltype", "noexcept", "requires", "sizeof"});
}

// Follows one declaration token by token.
class Scanner {
 public:
  // Whether the token ends it.
  bool add(Text token) {
    const Text previous = declaration.tokens.empty() ? "" : declaration.tokens.back();
    declaration.tokens.push_back(token);
    const bool after_name = !leading_word(previous).empty() && !is_attribute(previous);
    if (depth_ == 0 && (angles_ > 0 || (token == "<" && !initializer_ && !declaration.has("operator")))) {
      if (angles_ == 0 && after_name && is_any(before_previous(), {"struct", "class"}))
        declaration.names.insert(previous);
      angles_ += token == "<" ? 1 : token == ">" ? -1 : 0;
      if (is_any(token, {";", "{"})) angles_ = 0;
    } else if (depth_ == 0 && !declaration.is_function) {
      note(token, previous, after_name);
    } else if (depth_ == 1 && after_name && is_any(token, {",", "=", "}"}) && declaration.has("enum")) {
      declaration.names.insert(previous);
    }
    depth_ = std::max(depth_ + nesting(token), 0);
    return depth_ == 0 && (token == ";" || (token == "}" && declaration.is_function));
  }

  // Whether a brace here would open a scope of further declarations.
  [[nodiscard]] bool opens_scope() const {
    const auto& tokens = declaration.tokens;
    return depth_ == 0 && (declaration.has("namespace") || (tokens.size() == 2 && tokens[0] == "extern"));
  }

  Declaration declaration;

 private:
  [[nodiscard]] Text before_previous() const {
    return declaration.tokens.size() < 3 ? "" : declaration.tokens[declaration.tokens.size() - 3];
  }

  void note(Text token, Text previous, bool after_name) {
    if (!initializer_ && after_name && is_any(token, {"=", ";", "{", "[", ",", ":", "("}))
      declaration.names.insert(previous);
    if (token == "operator" || (token == "(" && !initializer_ && (after_name || previous == ">")))
      declaration.is_function = !declaration.has("typedef");
    if (token == "=" || token == ",") initializer_ = token == "=";
  }

  int depth_ = 0;
  int angles_ = 0;
  bool initializer_ = false;
};

}  // namespace

bool Declaration::has(std::string_view token) const { return std::ranges::contains(tokens, token); }

Outline outline_of(std::string_view source) {
  Outline outline;
  Scanner scanner;
  while (!source.empty()) {
    const Text token = source.substr(0, token_length(source));
    source.remove_prefix(token.size());
    const bool between = scanner.declaration.tokens.empty();
    if (std::isspace(static_cast<unsigned char>(token[0])) != 0 || token.starts_with("//") ||
        token.starts_with("/*") || (between && is_any(token, {"}", ";"}))) {
      continue;
    }
    if (token[0] == '#' && !between && token.contains("pragma")) {
      scanner.declaration.tokens.push_back(token);
    } else if (token[0] == '#') {
      outline.directives.push_back(token);
    } else if (token == "{" && scanner.opens_scope()) {
      scanner = {};
    } else if (scanner.add(token)) {
      outline.declarations.push_back(std::move(scanner.declaration));
      scanner = {};
    }
  }
  // One that never ends is left for the compiler to complain of.
  return outline;
}

}  // namespace redtune::harness
