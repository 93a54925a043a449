// Compiled kernels on disk, by their sources and all that those include, options and compiler.
#pragma once

#include <filesystem>
#include <optional>

#include "runtime/compile/nvrtc.hpp"

namespace redtune {

// $REDTUNE_CACHE_DIR, else redtune/ in $XDG_CACHE_HOME or ~/.cache; empty if there is no home.
std::filesystem::path default_cache_folder();

// The compiler and all that it reads for a tree, in words.
std::string toolchain_of(const SourceTree& tree);

std::string cache_key(const Unit& unit);

// An entry starts with the digest of the rest, so one that is damaged, or that another run is still
// writing, is compiled again. A folder that is empty or cannot be written costs only time.
std::optional<Binary> read_entry(const std::filesystem::path& folder, const std::string& key, size_t symbols);
void write_entry(const std::filesystem::path& folder, const std::string& key, const Binary& binary);

// By NVRTC or, if that fails and the unit has a fallback, by nvcc.
Binary compile_cached(const Unit& unit, const std::filesystem::path& folder);

}  // namespace redtune
