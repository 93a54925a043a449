#include "runtime/compile/cache.hpp"

#include <cuda_runtime_api.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <fstream>
#include <optional>
#include <sstream>

namespace redtune {
namespace {

namespace fs = std::filesystem;

// The digest's line, a line for each symbol, and the cubin.
std::optional<Binary> read_entry(const fs::path& path, size_t symbols) {
  std::stringstream entry;
  entry << std::ifstream(path, std::ios::binary).rdbuf();
  const auto rest = [&] { return entry.view().substr(static_cast<size_t>(entry.tellg())); };
  std::string line;
  if (!std::getline(entry, line).good() || line != digest(rest())) return std::nullopt;
  Binary binary;
  while (binary.symbols.size() < symbols && std::getline(entry, line)) binary.symbols.push_back(line);
  binary.cubin = rest();
  return binary;
}

void write_entry(const fs::path& path, const Binary& binary) {
  const std::string body = fmt::format("{}\n", fmt::join(binary.symbols, "\n")) + binary.cubin;
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  std::ofstream(path, std::ios::binary) << digest(body) << '\n' << body;
}

}  // namespace

fs::path default_cache_folder() {
  for (const auto& [variable, below] :
       {std::pair{"REDTUNE_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "redtune"}, {"HOME", ".cache/redtune"}}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != '\0') return fs::path(value) / below;
  }
  return {};
}

std::string toolchain_of(const SourceTree& tree) {
  return fmt::format("NVRTC {}, kernel sources {}, included headers {}", compiler_version(), tree.hash,
                     tree.included_hash);
}

std::string cache_key(const Unit& unit) {
  return digest(fmt::format("{} {}\n{}\n{}\n{}", toolchain_of(*unit.tree), CUDART_VERSION, unit.kernels,
                            unit.options, unit.text));
}

Binary compile_cached(const Unit& unit, const fs::path& folder) {
  if (folder.empty()) return compile(unit);
  const fs::path path = folder / (cache_key(unit) + ".kernel");
  if (std::optional<Binary> stored = read_entry(path, unit.kernels.size())) return std::move(*stored);
  Binary binary = compile(unit);
  if (binary.error.empty()) write_entry(path, binary);
  return binary;
}

}  // namespace redtune
