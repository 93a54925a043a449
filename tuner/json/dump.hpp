// JSON as text. Bytes that are not UTF-8 become U+FFFD.
#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

namespace redtune::tuner::json {

std::string dump_compact(const nlohmann::ordered_json& value);

// Indented for reading and for diffs, and ended by a newline. An array of numbers takes one line, and so
// does each entry of `candidates`, `ties`, `variants` and `results`, which may have very many.
std::string dump_document(const nlohmann::ordered_json& document);

}  // namespace redtune::tuner::json
