#include "harness/compile/sources.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/uuid/name_generator_sha1.hpp>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "harness/errors.hpp"

namespace redtune::harness {
namespace {

namespace fs = std::filesystem;

constexpr std::pair<std::string_view, std::string_view> embedded[] = {
#include "harness/embedded_kernels.inc"
};

constexpr size_t max_header_bytes = 16 << 20;

std::string read_header(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError(fmt::format("{}: cannot be read", path.string()));
  if (fs::file_size(path) > max_header_bytes) {
    throw InputError(fmt::format("{}: a header may have {} bytes at most", path.string(), max_header_bytes));
  }
  std::ostringstream contents;
  contents << file.rdbuf();
  std::string text = contents.str();
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  std::erase(text, '\r');
  return text;
}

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
        tree.headers["redtune/" + entry.path().lexically_relative(root).string()] = read_header(entry.path());
      }
    }
  }
  std::string all;
  for (const auto& [name, text] : tree.headers) all += fmt::format("{} {}\n{}", name, text.size(), text);
  tree.hash = digest(all);
  return tree;
}

std::string digest(std::string_view text) {
  const boost::uuids::uuid hash =
      boost::uuids::name_generator_sha1(boost::uuids::ns::oid())(text.data(), text.size());
  return fmt::format("{:02x}", fmt::join(hash.begin(), hash.end(), ""));
}

}  // namespace redtune::harness
