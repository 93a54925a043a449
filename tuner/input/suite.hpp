// Suite files: {"workloads": [{KEY: VALUE, ...}, ...]}, with the keys of request.hpp and "configs".
#pragma once

#include <string>
#include <vector>

#include "tuner/input/request.hpp"

namespace redtune::tuner {

inline constexpr size_t max_suite_workloads = 10'000;

// `name` is a file's path, or "default" for the built-in suite. Files named inside it are relative to it.
std::vector<Request> read_suite(const std::string& name);

}  // namespace redtune::tuner
