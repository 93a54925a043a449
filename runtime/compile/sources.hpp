// The kernel headers that NVRTC compiles.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "runtime/compile/toolkit.hpp"
#include "runtime/files/identity.hpp"

namespace redtune {

struct SourceTree {
  std::map<std::string, std::string> headers;  // By the name in #include: "redtune/kernel.cuh".
  std::string hash;
  std::string included_hash;       // Of the files on disk that they include, such as the toolkit's.
  std::vector<std::string> files;  // Those on disk that any of this was read from.
};

using Sources = std::shared_ptr<const SourceTree>;

// The headers built into the program, with those under `folder`/redtune in their place. "" replaces none.
SourceTree load_sources(const std::string& folder);

// Sets the hashes. Call it once the headers are final. They may include from `folders`.
void seal(SourceTree& tree, const std::vector<std::string>& folders = toolkit_folders());

}  // namespace redtune
