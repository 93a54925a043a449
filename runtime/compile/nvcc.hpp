// One compile by nvcc, which takes host code and the standard library, and needs seconds for it.
#pragma once

#include <string>
#include <vector>

#include "runtime/compile/nvrtc.hpp"

namespace redtune {

struct Nvcc {
  std::string program;
  std::string version;               // With the flags that it takes from the environment.
  std::vector<std::string> folders;  // Where it and its host compiler look for headers.
};

// $REDTUNE_NVCC, else the one in NVRTC's toolkit, else the one on the PATH. Throws CannotMeasure if it, or
// the host compiler that it needs, does not run.
Nvcc find_nvcc();

// Where a source's headers are on disk.
struct SearchPath {
  std::vector<std::string> quoted;  // Only for names in quotes.
  std::vector<std::string> include;
};

// Of the unit's options it takes only the architecture. The first of its kernels is the only one in the
// cubin.
Binary compile(const Nvcc& nvcc, const Unit& unit, const SearchPath& search);

}  // namespace redtune
