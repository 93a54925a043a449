#include "runtime/files/source_file.hpp"

#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "runtime/errors.hpp"

namespace redtune {

namespace fs = std::filesystem;

std::string read_source(const fs::path& path) {
  constexpr size_t max_source_bytes = 16 << 20;
  std::ifstream file(path, std::ios::binary);
  if (!file || !fs::is_regular_file(path)) throw InputError(fmt::format("{}: cannot be read", path.string()));
  if (fs::file_size(path) > max_source_bytes) {
    throw InputError(
        fmt::format("{}: a source file may have {} bytes at most", path.string(), max_source_bytes));
  }
  std::ostringstream contents;
  contents << file.rdbuf();
  std::string text = contents.str();
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  std::erase(text, '\r');
  return text;
}

}  // namespace redtune
