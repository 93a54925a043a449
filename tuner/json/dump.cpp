#include "tuner/json/dump.hpp"

#include <nlohmann/json.hpp>

namespace redtune::tuner::json {
namespace {

using nlohmann::ordered_json;

bool fits_one_line(const ordered_json& value) {
  if (!value.is_structured() || value.empty()) return true;
  return value.is_array() && value.front().is_number();
}

void append(std::string& text, const ordered_json& value, std::string_view key, size_t depth) {
  if (fits_one_line(value)) {
    text += dump_compact(value);
    return;
  }
  const bool entry_a_line = key == "candidates" || key == "ties" || key == "results" || key == "variants";
  text += value.is_array() ? '[' : '{';
  for (auto entry = value.begin(); entry != value.end(); ++entry) {
    text += entry == value.begin() ? "\n" : ",\n";
    text.append(depth + 1, ' ');
    if (value.is_object()) text += dump_compact(entry.key()) + ": ";
    if (entry_a_line) {
      text += dump_compact(*entry);
    } else {
      append(text, *entry, value.is_object() ? entry.key() : "", depth + 1);
    }
  }
  text += '\n';
  text.append(depth, ' ');
  text += value.is_array() ? ']' : '}';
}

}  // namespace

std::string dump_compact(const ordered_json& value) {
  return value.dump(-1, ' ', false, ordered_json::error_handler_t::replace);
}

std::string dump_document(const ordered_json& document) {
  std::string text;
  append(text, document, "", 0);
  text += '\n';
  return text;
}

}  // namespace redtune::tuner::json
