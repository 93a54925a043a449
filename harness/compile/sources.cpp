#include "harness/compile/sources.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/uuid/name_generator_sha1.hpp>
#include <filesystem>

#include "harness/errors.hpp"
#include "harness/user/source_file.hpp"

namespace redtune::harness {
namespace {

namespace fs = std::filesystem;

constexpr std::pair<std::string_view, std::string_view> embedded[] = {
#include "harness/embedded_kernels.inc"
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
      }
    }
  }
  tree.hash = hash_of(tree.headers);
  return tree;
}

std::string hash_of(const std::map<std::string, std::string>& headers) {
  std::string all;
  for (const auto& [name, text] : headers) all += fmt::format("{} {}\n{}", name, text.size(), text);
  return digest(all);
}

std::string digest(std::string_view text) {
  const boost::uuids::uuid hash =
      boost::uuids::name_generator_sha1(boost::uuids::ns::oid())(text.data(), text.size());
  return fmt::format("{:02x}", fmt::join(hash.begin(), hash.end(), ""));
}

}  // namespace redtune::harness
