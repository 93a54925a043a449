// JSON as text. Bytes that are not UTF-8 become U+FFFD.
#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

namespace redtune::tuner::json {

std::string dump_compact(const nlohmann::ordered_json& value);

// Indented for reading and for diffs, and ended by a newline. An array of numbers takes one line, and so
// does each entry of `candidates`, `ties`, `variants` and `results`, which may have very many.
std::string dump_document(const nlohmann::ordered_json& document);

// The text of dump_document for the members of `head`, of which there must be one, and then the array `key`.
// Its entries come one at a time, so that they need not all be held as JSON values.
class ListDump {
 public:
  ListDump(const nlohmann::ordered_json& head, std::string key);
  void add(const nlohmann::ordered_json& entry);
  [[nodiscard]] std::string finish() &&;

 private:
  std::string key_;
  std::string text_;
  bool empty_ = true;
};

}  // namespace redtune::tuner::json
