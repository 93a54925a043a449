// Compiled kernels on disk, by source, options and compiler version.
#pragma once

#include <filesystem>

#include "harness/compile/nvrtc.hpp"

namespace redtune::harness {

// $REDTUNE_CACHE_DIR, else redtune/ in $XDG_CACHE_HOME or ~/.cache; empty if there is no home.
std::filesystem::path default_cache_folder();

std::string cache_key(const Unit& unit);

// An entry starts with the digest of the rest, so one that is damaged, or that another run is still
// writing, is compiled again. A folder that is empty or cannot be written costs only time.
Binary compile_cached(const Unit& unit, const std::filesystem::path& folder);

}  // namespace redtune::harness
