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

// Evaluates as it parses. Where `live` is false, as on the far side of a short circuit, it only parses.
class Parser {
 public:
  Parser(std::string_view text, const Variables& variables)
      : text_(text), rest_(text), variables_(variables) {
    if (text.size() > max_expression_bytes)
      throw InputError(fmt::format("an expression may have {} characters at most", max_expression_bytes));
  }

  i64 whole(bool live) {
    const i64 value = conditional(live);
    skip_spaces();
    if (!rest_.empty()) unexpected("an operator");
    return value;
  }

 private:
  [[noreturn]] void fail(std::string_view why) const { throw InputError(fmt::format("'{}' {}", text_, why)); }
  [[noreturn]] void unexpected(std::string_view wanted) const {
    fail(rest_.empty() ? fmt::format("ends where {} is expected", wanted)
                       : fmt::format("has '{}' where {} is expected", rest_, wanted));
  }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size())); }

  bool take(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) unexpected(fmt::format("'{}'", token));
  }

  i64 conditional(bool live) {
    const i64 condition = binary(1, live);
    if (!take("?")) return condition;
    const i64 then = conditional(live && condition != 0);
    expect(":");
    const i64 otherwise = conditional(live && condition == 0);
    return condition != 0 ? then : otherwise;
  }

  i64 binary(int lowest, bool live) {
    for (i64 left = operand(live);;) {
      skip_spaces();
      const auto* found = std::ranges::find_if(binary_operators,
                                               [&](const auto& row) { return rest_.starts_with(row.first); });
      if (found == binary_operators.end() || found->second < lowest) return left;
      const std::string_view op = found->first;
      take(op);
      const bool settled = (op == "&&" && left == 0) || (op == "||" && left != 0);
      const i64 right = binary(found->second + 1, live && !settled);
      left = live ? apply(op, left, right) : 0;
    }
  }

  i64 apply(std::string_view op, i64 a, i64 b) const {
    if (op == "||") return a != 0 || b != 0;
    if (op == "&&") return a != 0 && b != 0;
    if (op == "==" || op == "!=") return (a == b) == (op == "==");
    if (op == "<" || op == ">=") return (a < b) == (op == "<");
    if (op == ">" || op == "<=") return (a > b) == (op == ">");
    if (op == "|") return a | b;
    if (op == "&") return a & b;
    if (op == "<<" || op == ">>") {
      if (b < 0 || b > 62) fail(fmt::format("shifts by {}", b));
      return op == ">>" ? a >> b : apply("*", a, i64{1} << b);
    }
    if (op == "/" || op == "%") {
      if (b == 0) fail("divides by zero");
      return op == "/" ? a / b : a % b;
    }
    i64 result = 0;
    const bool overflows = op == "+"   ? __builtin_add_overflow(a, b, &result)
                           : op == "-" ? __builtin_sub_overflow(a, b, &result)
                                       : __builtin_mul_overflow(a, b, &result);
    if (overflows || result == std::numeric_limits<i64>::min()) fail("overflows 64 bits");
    return result;
  }

  i64 call(std::string_view name, bool live) {
    if (name != "is_power_of_two" && name != "min" && name != "max" && name != "ceil_div")
      fail(fmt::format("calls '{}'; the functions are min, max, ceil_div and is_power_of_two", name));
    const i64 a = conditional(live);
    if (name != "is_power_of_two") expect(",");
    const i64 b = name == "is_power_of_two" ? 0 : conditional(live);
    expect(")");
    if (name == "is_power_of_two") return a > 0 && is_power_of_two(static_cast<u64>(a));
    if (name == "ceil_div") return live ? apply("/", apply("+", a, apply("-", b, 1)), b) : 0;
    return name == "min" ? std::min(a, b) : std::max(a, b);
  }

  i64 operand(bool live) {
    if (take("!")) return operand(live) == 0;
    if (take("-")) return apply("-", 0, operand(live));
    if (take("(")) {
      const i64 value = conditional(live);
      expect(")");
      return value;
    }
    const std::string_view word = leading_word(rest_);
    if (word.empty()) unexpected("a number or a name");
    take(word);
    if (std::isdigit(static_cast<unsigned char>(word.front())) != 0) {
      i64 value = 0;
      const auto parsed = std::from_chars(word.data(), word.data() + word.size(), value);
      if (parsed.ec != std::errc{} || parsed.ptr != word.data() + word.size())
        fail(fmt::format("has '{}', which is not a decimal number of 64 bits", word));
      return value;
    }
    if (take("(")) return call(word, live);
    if (const auto found = variables_.find(word); found != variables_.end()) return found->second;
    std::string known;
    for (const auto& [name, value] : variables_) known += (known.empty() ? "" : ", ") + name;
    fail(fmt::format("uses '{}'; the names here are {}", word, known));
  }

  std::string_view text_;
  std::string_view rest_;
  const Variables& variables_;
};

}  // namespace

i64 evaluate(std::string_view expression, const Variables& variables) {
  return Parser(expression, variables).whole(true);
}

void check_expression(std::string_view expression, const Variables& variables) {
  Parser(expression, variables).whole(false);
}

std::string_view leading_word(std::string_view text) {
  const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return {text.begin(), std::ranges::find_if_not(text, is_letter)};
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
