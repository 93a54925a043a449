// Text as JSON.
#pragma once

#include <functional>
#include <string>

#include <nlohmann/json_fwd.hpp>

namespace redtune::tuner::json {

inline constexpr size_t max_depth = 64;
// Of one array or object. The longest that redtune writes has a workload's million configs.
inline constexpr size_t max_entries = 2'000'000;

// Sees each object in the array `key` of the top level as soon as it is whole, and may take it apart. A
// parsed value takes seven times the memory of its text, so a large file is best not held as one.
using EntryHook = std::function<void(const std::string& key, size_t index, nlohmann::json& entry)>;

// Skips a byte order mark. Throws an InputError that names `file` for bad syntax, a key that is given twice,
// or more than max_depth or max_entries.
nlohmann::json parse(const std::string& text, const std::string& file, const EntryHook& hook = {});

}  // namespace redtune::tuner::json
