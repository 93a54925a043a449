#include "runtime/compile/cache.hpp"

#include <cuda_runtime_api.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "runtime/compile/fallback.hpp"

namespace redtune {

namespace fs = std::filesystem;

// The digest's line, a line for each symbol, and the cubin.
std::optional<Binary> read_entry(const fs::path& folder, const std::string& key, size_t symbols) {
  if (folder.empty()) return std::nullopt;
  std::stringstream entry;
  entry << std::ifstream(folder / (key + ".kernel"), std::ios::binary).rdbuf();
  const auto rest = [&] { return entry.view().substr(static_cast<size_t>(entry.tellg())); };
  std::string line;
  if (!std::getline(entry, line).good() || line != digest(rest())) return std::nullopt;
  Binary binary;
  while (binary.symbols.size() < symbols && std::getline(entry, line)) binary.symbols.push_back(line);
  binary.cubin = rest();
  return binary;
}

void write_entry(const fs::path& folder, const std::string& key, const Binary& binary) {
  if (folder.empty()) return;
  const std::string body = fmt::format("{}\n", fmt::join(binary.symbols, "\n")) + binary.cubin;
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  std::ofstream(folder / (key + ".kernel"), std::ios::binary) << digest(body) << '\n' << body;
}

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
  const std::string key = cache_key(unit);
  std::optional<Binary> stored = read_entry(folder, key, unit.kernels.size());
  if (!stored && unit.fallback) stored = unit.fallback->stored(unit, folder);
  if (stored) return std::move(*stored);
  Binary binary = compile(unit);
  if (binary.error.empty()) write_entry(folder, key, binary);
  if (!binary.error.empty() && unit.fallback) return unit.fallback->compile(unit, binary.error, folder);
  return binary;
}

}  // namespace redtune
