// Splits C++ source into its top-level declarations and its directives, by tokens alone.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace redtune::harness {

// These view the source.
struct Declaration {
  std::vector<std::string_view> tokens;  // Without comments, and without directives other than #pragma.
  std::set<std::string_view> names;      // What it seems to declare.
  bool is_function = false;

  [[nodiscard]] bool has(std::string_view token) const;
};

struct Outline {
  std::vector<Declaration> declarations;  // Namespaces and extern "C" blocks are looked into.
  std::vector<std::string_view> directives;
};

Outline outline_of(std::string_view source);

}  // namespace redtune::harness
