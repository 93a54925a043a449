// The kernel headers that NVRTC compiles.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace redtune::harness {

struct SourceTree {
  std::map<std::string, std::string> headers;  // By the name in #include: "redtune/kernel.cuh".
  std::string hash;
};

// The headers built into the program, with those under `folder`/redtune in their place. "" replaces none.
SourceTree load_sources(const std::string& folder);

std::string hash_of(const std::map<std::string, std::string>& headers);

// 32 hexadecimal digits.
std::string digest(std::string_view text);

}  // namespace redtune::harness
