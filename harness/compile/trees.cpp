#include "harness/compile/trees.hpp"

#include <ranges>

#include "harness/compile/own_units.hpp"

namespace redtune::harness {

Trees::Trees(const std::vector<std::string>& kernel_dirs) {
  for (const std::string& folder : kernel_dirs)
    trees_.push_back(std::make_shared<SourceTree>(load_sources(folder)));
}

std::vector<std::string> Trees::hashes() const {
  return {std::from_range, trees_ | std::views::transform([](const Sources& tree) { return tree->hash; })};
}

Sources Trees::for_workload(const Workload& workload, u32 tree) {
  std::optional<OperatorSpec> own = workload.own_operator;
  if (!own) return trees_.at(tree);
  if (tree != 0 && !own->old_file.empty()) own->file = own->old_file;
  Sources& made = with_operators_[{own->file, own->expression, tree}];
  if (!made) made = tree_with_operator(*trees_.at(tree), *own);
  return made;
}

}  // namespace redtune::harness
