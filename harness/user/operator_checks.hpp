// The host's part in checking a user's operator: the data, the walk over it, and the verdict on the laws.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/data/pattern.hpp"
#include "harness/data/strided_view.hpp"
#include "harness/user/device/redtune/own/serial_args.hpp"
#include "redtune/problem.hpp"

namespace redtune::harness {

// A result as an array of numbers of one type.
struct Fields {
  Type type = Type::u8;
  u32 count = 0;
  double tolerance = 0;  // Relative, and absolute below 1.

  [[nodiscard]] double allowance(const char* expected) const;
};

Fields fields_of(const own::Facts& facts);

// Without its pointers. A tensor is walked by its `view`, not by its merged dimensions.
own::Walk walk_of(const Problem& problem, const std::optional<StridedView>& view = {});

inline constexpr u64 law_samples = 1024;
std::vector<char> law_inputs(Type type);
inline u64 law_result_bytes(const own::Facts& facts) {
  return law_samples * 2 * own::law_count * facts.result_bytes;
}

// Says which law the results of try_laws break, and on what; empty if none.
std::string broken_law(Type type, const Fields& fields, std::span<const char> inputs,
                       std::span<const char> results);

}  // namespace redtune::harness
