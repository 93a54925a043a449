#include "tuner/json/dump.hpp"

#include <utility>

#include <nlohmann/json.hpp>

namespace redtune::tuner::json {
namespace {

using nlohmann::ordered_json;

bool fits_one_line(const ordered_json& value) {
  if (!value.is_structured() || value.empty()) return true;
  return value.is_array() && value.front().is_number();
}

bool has_entry_a_line(std::string_view key) {
  return key == "candidates" || key == "ties" || key == "results" || key == "variants";
}

void append(std::string& text, const ordered_json& value, std::string_view key, size_t depth) {
  if (fits_one_line(value)) {
    text += dump_compact(value);
    return;
  }
  text += value.is_array() ? '[' : '{';
  for (auto entry = value.begin(); entry != value.end(); ++entry) {
    text += entry == value.begin() ? "\n" : ",\n";
    text.append(depth + 1, ' ');
    if (value.is_object()) text += dump_compact(entry.key()) + ": ";
    if (has_entry_a_line(key)) {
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

ListDump::ListDump(const ordered_json& head, std::string key) : key_(std::move(key)) {
  append(text_, head, "", 0);
  text_.replace(text_.rfind('\n'), std::string::npos, ",\n " + dump_compact(key_) + ": [");
}

void ListDump::add(const ordered_json& entry) {
  text_ += std::exchange(empty_, false) ? "\n  " : ",\n  ";
  if (has_entry_a_line(key_)) {
    text_ += dump_compact(entry);
  } else {
    append(text_, entry, "", 2);
  }
}

std::string ListDump::finish() && {
  text_ += empty_ ? "]\n}\n" : "\n ]\n}\n";
  return std::move(text_);
}

}  // namespace redtune::tuner::json
