#include "harness/user/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <limits>

#include "runtime/errors.hpp"

namespace redtune::harness {
namespace {

constexpr size_t max_expression_bytes = 1000;

// With their precedence. One that starts another comes after it.
constexpr auto binary_operators = std::to_array<std::pair<std::string_view, int>>({{"||", 1},
                                                                                   {"&&", 2},
                                                                                   {"==", 5},
                                                                                   {"!=", 5},
                                                                                   {"<=", 6},
                                                                                   {">=", 6},
                                                                                   {"<<", 7},
                                                                                   {">>", 7},
                                                                                   {"|", 3},
                                                                                   {"&", 4},
                                                                                   {"<", 6},
                                                                                   {">", 6},
                                                                                   {"+", 8},
                                                                                   {"-", 8},
                                                                                   {"*", 9},
                                                                                   {"/", 9},
                                                                                   {"%", 9}});

using Kind = Expression::Kind;

[[noreturn]] void fail(std::string_view text, std::string_view why) {
  throw InputError(fmt::format("'{}' {}", text, why));
}

// An initializer list would copy each operand's whole tree.
template <class... Operands>
Expression node(Kind kind, std::string_view symbol, Operands... operands) {
  Expression made{kind, std::string(symbol)};
  (made.operands.push_back(std::move(operands)), ...);
  return made;
}

class Parser {
 public:
  Parser(std::string_view text, const Variables& variables)
      : text_(text), rest_(text), variables_(variables) {
    if (text.size() > max_expression_bytes)
      throw InputError(fmt::format("an expression may have {} characters at most", max_expression_bytes));
  }

  Expression whole() {
    Expression tree = conditional();
    skip_spaces();
    if (!rest_.empty()) unexpected("an operator");
    return tree;
  }

 private:
  [[noreturn]] void unexpected(std::string_view wanted) const {
    fail(text_, rest_.empty() ? fmt::format("ends where {} is expected", wanted)
                              : fmt::format("has '{}' where {} is expected", rest_, wanted));
  }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size())); }

  bool take(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  Expression up_to(std::string_view token) {
    Expression tree = conditional();
    if (!take(token)) unexpected(fmt::format("'{}'", token));
    return tree;
  }

  Expression conditional() {
    Expression condition = binary(1);
    if (!take("?")) return condition;
    Expression then = up_to(":");
    return node(Kind::conditional, "?", std::move(condition), std::move(then), conditional());
  }

  Expression binary(int lowest) {
    for (Expression left = operand();;) {
      skip_spaces();
      const auto* found = std::ranges::find_if(binary_operators,
                                               [&](const auto& row) { return rest_.starts_with(row.first); });
      if (found == binary_operators.end() || found->second < lowest) return left;
      take(found->first);
      left = node(Kind::binary, found->first, std::move(left), binary(found->second + 1));
    }
  }

  Expression call(std::string_view name) {
    if (name == "is_power_of_two") return node(Kind::call, name, up_to(")"));
    if (name != "min" && name != "max" && name != "ceil_div")
      fail(text_, fmt::format("calls '{}'; the functions are min, max, ceil_div and is_power_of_two", name));
    Expression first = up_to(",");
    return node(Kind::call, name, std::move(first), up_to(")"));
  }

  Expression operand() {
    for (const char* sign : {"!", "-"}) {
      if (take(sign)) return node(Kind::unary, sign, operand());
    }
    if (take("(")) return up_to(")");
    const std::string_view word = leading_word(rest_);
    if (word.empty()) unexpected("a number or a name");
    take(word);
    if (std::isdigit(static_cast<unsigned char>(word.front())) != 0) {
      i64 value = 0;
      const auto parsed = std::from_chars(word.data(), word.data() + word.size(), value);
      if (parsed.ec != std::errc{} || parsed.ptr != word.data() + word.size())
        fail(text_, fmt::format("has '{}', which is not a decimal number of 64 bits", word));
      return {.number = value};
    }
    if (take("(")) return call(word);
    if (variables_.contains(word)) return node(Kind::name, word);
    std::string known;
    for (const auto& [name, value] : variables_) known += (known.empty() ? "" : ", ") + name;
    fail(text_, fmt::format("uses '{}'; the names here are {}", word, known));
  }

  std::string_view text_;
  std::string_view rest_;
  const Variables& variables_;
};

// A generated launch header has the same arithmetic, in tuner/output/launch_support.cpp.
class Evaluator {
 public:
  Evaluator(std::string_view text, const Variables& variables) : text_(text), variables_(variables) {}

  [[nodiscard]] i64 value_of(const Expression& tree) const {
    if (tree.kind == Kind::number) return tree.number;
    if (tree.kind == Kind::name) return variables_.at(tree.symbol);
    const std::string_view op = tree.symbol;
    const i64 first = value_of(tree.operands[0]);
    if (tree.kind == Kind::unary) return op == "!" ? first == 0 : apply("-", 0, first);
    if (tree.kind == Kind::conditional) return value_of(tree.operands[first != 0 ? 1 : 2]);
    if (op == "is_power_of_two") return first > 0 && is_power_of_two(static_cast<u64>(first));
    if (op == "&&") return first != 0 && value_of(tree.operands[1]) != 0;
    if (op == "||") return first != 0 || value_of(tree.operands[1]) != 0;
    return apply(op, first, value_of(tree.operands[1]));
  }

 private:
  [[nodiscard]] i64 apply(std::string_view op, i64 a, i64 b) const {
    constexpr i64 lowest = std::numeric_limits<i64>::min();
    if (op == "==" || op == "!=") return (a == b) == (op == "==");
    if (op == "<" || op == ">=") return (a < b) == (op == "<");
    if (op == ">" || op == "<=") return (a > b) == (op == ">");
    if (op == "|") return a | b;
    if (op == "&") return a & b;
    if (op == "min") return std::min(a, b);
    if (op == "max") return std::max(a, b);
    if (op == "ceil_div") return apply("/", apply("+", a, apply("-", b, 1)), b);
    if (op == "<<" || op == ">>") {
      if (b < 0 || b > 62) fail(text_, fmt::format("shifts by {}", b));
      return op == ">>" ? a >> b : apply("*", a, i64{1} << b);
    }
    if (op == "/" || op == "%") {
      if (b == 0) fail(text_, "divides by zero");
      if (a == lowest && b == -1) fail(text_, "overflows 64 bits");
      return op == "/" ? a / b : a % b;
    }
    i64 result = 0;
    const bool overflows = op == "+"   ? __builtin_add_overflow(a, b, &result)
                           : op == "-" ? __builtin_sub_overflow(a, b, &result)
                                       : __builtin_mul_overflow(a, b, &result);
    if (overflows || result == lowest) fail(text_, "overflows 64 bits");
    return result;
  }

  std::string_view text_;
  const Variables& variables_;
};

}  // namespace

Expression parse_expression(std::string_view expression, const Variables& variables) {
  return Parser(expression, variables).whole();
}

i64 evaluate(std::string_view expression, const Variables& variables) {
  return Evaluator(expression, variables).value_of(parse_expression(expression, variables));
}

void check_expression(std::string_view expression, const Variables& variables) {
  parse_expression(expression, variables);
}

std::string_view leading_word(std::string_view text) {
  const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return {text.begin(), std::ranges::find_if_not(text, is_letter)};
}

bool is_identifier(std::string_view text) {
  return !text.empty() && leading_word(text) == text && (text[0] < '0' || text[0] > '9');
}

std::set<std::string> words_in(std::string_view text) {
  std::set<std::string> words;
  while (!text.empty()) {
    const std::string_view word = leading_word(text);
    if (!word.empty()) words.emplace(word);
    text.remove_prefix(std::max<size_t>(word.size(), 1));
  }
  return words;
}

}  // namespace redtune::harness
