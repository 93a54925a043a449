// What a case's body says of itself, at one shape and for one config.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/user/spec.hpp"
#include "redtune/case/interface.hpp"

namespace redtune::harness {

using detail::BufferUse;

struct ExpectedReduction {
  std::string op;
  u32 plain_input = detail::no_buffer;
  u64 rows = 0;  // Of the terms.
  u64 columns = 0;
};

struct DeclaredBuffer : detail::CaseBuffer {
  bool given = false;  // The case makes its values.
  bool expected = false;
  std::optional<ExpectedReduction> reduction;

  [[nodiscard]] u64 count() const { return rows * columns; }
  [[nodiscard]] u64 bytes() const { return count() * element_bytes; }
  [[nodiscard]] bool is_read() const { return use == BufferUse::input || use == BufferUse::input_output; }
  [[nodiscard]] bool is_scratch() const { return use == BufferUse::scratch || use == BufferUse::zeroed; }
};

struct DeclaredAxis {
  std::string name;
  std::vector<i64> values;
  std::optional<i64> current;
  bool is_macro = false;
};

struct Declaration {
  std::vector<DeclaredBuffer> buffers;
  std::vector<DeclaredAxis> axes;
  std::string refusal;  // If a requirement does not hold. The rest is then incomplete.
  bool has_conditions = false;
  std::vector<Requirement> required;
  double max_error = 0;
  u32 launches = 0;
};

}  // namespace redtune::harness
