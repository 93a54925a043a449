// The integer expressions of a kernel's spec: C's operators, and min, max, ceil_div and is_power_of_two.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "redtune/base.hpp"

namespace redtune::harness {

using Variables = std::map<std::string, i64, std::less<>>;

struct Expression {
  enum class Kind { number, name, unary, binary, conditional, call };
  Kind kind = Kind::number;
  std::string symbol;  // The name, the operator or the function.
  i64 number = 0;
  std::vector<Expression> operands;
};

// Throws InputError for bad syntax, or a name that is not among the variables.
Expression parse_expression(std::string_view expression, const Variables& variables);

// Throws InputError for bad syntax, an unknown name, an overflow or a division by zero.
i64 evaluate(std::string_view expression, const Variables& variables);

// Throws only for bad syntax or an unknown name.
void check_expression(std::string_view expression, const Variables& variables);

// The identifier or number that `text` starts with; empty if there is none.
std::string_view leading_word(std::string_view text);

bool is_identifier(std::string_view text);

std::set<std::string> words_in(std::string_view text);

}  // namespace redtune::harness
