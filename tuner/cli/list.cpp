// redtune list
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/catalog.hpp"
#include "redtune/plan.hpp"
#include "tuner/base/text.hpp"
#include "tuner/cli/command.hpp"

namespace redtune::cli {
namespace {

std::string layouts_of(const VariantInfo& variant) {
  std::vector<std::string_view> names;
  for (size_t layout = 0; layout < layout_names.size(); ++layout) {
    if (serves(variant, static_cast<Layout>(layout))) names.push_back(layout_names.at(layout));
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

struct List {
  explicit List(CLI::App& /*app*/) {}

  static int run() {
    tuner::Sheet kernels = {"Variants", {{{"name"}, {"layouts"}, {"needs"}, {"what it changes"}}, {}}};
    for (const VariantInfo& variant : variants) {
      kernels.table.rows.push_back({variant.name, layouts_of(variant),
                                    fmt::format("sm_{}", variant.min_architecture), variant.summary});
    }
    tuner::Sheet operators = {"Operators", {{{"name"}, {"in C++"}, {"result"}}, {}}};
    for (const OperatorInfo& op : built_in_operators()) {
      operators.table.rows.push_back(
          {std::string(op.name), fmt::format("redtune::{}", op.type_name), std::string(op.summary)});
    }
    fmt::print("{}\n{}\nTypes: {}\nLayouts: {}\n", tuner::as_text(kernels), tuner::as_text(operators),
               fmt::join(type_names, " "), fmt::join(layout_names, " "));
    return 0;
  }
};

const Registration<List> registration("list", "Name the variants, operators, types and layouts");

}  // namespace
}  // namespace redtune::cli
