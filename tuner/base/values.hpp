// Single values as users write them. Letter case and surrounding spaces never matter. Every parser throws
// InputError, naming the text and what would work.
#pragma once

#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/workload.hpp"
#include "runtime/errors.hpp"

namespace redtune::tuner {

// Trimmed and in lower case.
std::string normalized(std::string_view text);

// The normalized pieces between separators; there is always at least one.
std::vector<std::string> split(std::string_view text, std::string_view separator);

// In quotes for a message: cut short, and without control characters.
std::string in_quotes(std::string_view text);

// 4096, 16Mi or 2^24.
u64 parse_count(std::string_view text, Range allowed = {0, std::numeric_limits<u64>::max()});

// 0,2,-1: counts as above, each of either sign.
std::vector<i64> parse_integers(std::string_view text);

// 500ms, 10s, 2m, 1h; a bare number is seconds. Above zero.
double parse_duration_s(std::string_view text);

// "2%" is 0.02. Above zero.
double parse_percentage(std::string_view text);

// The index of the name that `text` spells.
size_t parse_choice(std::string_view text, std::span<const std::string_view> names);

harness::LengthLaw parse_length_law(std::string_view text);
std::string length_law_text(const harness::LengthLaw& law);

}  // namespace redtune::tuner
