#include "runtime/compile/sources.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "runtime/errors.hpp"
#include "runtime/files/source_file.hpp"

namespace redtune {
namespace {

namespace fs = std::filesystem;

constexpr std::pair<const char*, const char*> embedded[] = {
#include "runtime/embedded_kernels.inc"
};

}  // namespace

SourceTree load_sources(const std::string& folder) {
  SourceTree tree;
  for (const auto& [name, text] : embedded) tree.headers.emplace(name, text);
  if (!folder.empty()) {
    const fs::path root = fs::path(folder) / "redtune";
    if (!fs::is_directory(root))
      throw InputError(fmt::format("{}: there is no folder redtune/ in it", folder));
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
      const fs::path extension = entry.path().extension();
      if (entry.is_regular_file() && (extension == ".cuh" || extension == ".hpp" || extension == ".h")) {
        tree.headers["redtune/" + entry.path().lexically_relative(root).string()] = read_source(entry.path());
        tree.files.push_back(entry.path());
      }
    }
  }
  seal(tree);
  return tree;
}

void seal(SourceTree& tree, const std::vector<std::string>& folders) {
  std::string all;
  Identity included;
  for (const auto& [name, text] : tree.headers) {
    all += fmt::format("{} {}\n{}", name, text.size(), text);
    included.add_includes(text, folders,
                          [&](const std::string& other) { return tree.headers.contains(other); });
  }
  tree.hash = digest(all);
  tree.included_hash = included.hash();
  tree.files.append_range(included.files());
}

}  // namespace redtune
