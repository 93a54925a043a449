#include "tuner/base/text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace redtune::tuner {
namespace {

bool is_one_of(char c, std::string_view set) { return set.contains(c); }
bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

size_t width_of(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continues_character);
}

// The bytes of the printable UTF-8 character that starts `text`; 0 if there is none.
size_t printable_bytes(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const int bytes = std::countl_one(lead);
  if (bytes == 0) return lead >= ' ' && lead != 0x7F ? 1 : 0;
  if (bytes == 1 || bytes > 4 || text.size() < static_cast<size_t>(bytes)) return 0;
  char32_t code = lead & (0x7F >> bytes);
  for (const char byte : text.substr(1, bytes - 1)) {
    if (!continues_character(byte)) return 0;
    code = code << 6 | (byte & 0x3F);
  }
  // Below these lie the C1 controls and the overlong forms.
  constexpr std::array<char32_t, 3> least = {0xA0, 0x800, 0x10000};
  const bool forbidden = (code >= 0xD800 && code < 0xE000) || code == 0xFFFE || code == 0xFFFF;
  return code >= least.at(bytes - 2) && code <= 0x10FFFF && !forbidden ? bytes : 0;
}

// The titles and then the rows, with every cell escaped and padded to its column's width.
std::vector<std::vector<std::string>> aligned_cells(const Table& table,
                                                    std::string (*escape)(std::string_view)) {
  std::vector<std::vector<std::string>> lines(1);
  for (const Column& column : table.columns) lines[0].push_back(column.title);
  lines.append_range(table.rows);
  for (auto& line : lines) line.resize(table.columns.size());
  for (size_t i = 0; i < table.columns.size(); ++i) {
    size_t width = 0;
    for (auto& line : lines) {
      line[i] = escape(line[i]);
      width = std::max(width, width_of(line[i]));
    }
    for (auto& line : lines) {
      line[i].insert(table.columns[i].numeric ? 0 : line[i].size(), width - width_of(line[i]), ' ');
    }
  }
  return lines;
}

}  // namespace

std::string as_text(const Sheet& sheet) {
  std::string text = printable(sheet.title) + "\n\n";
  for (const auto& cells : aligned_cells(sheet.table, printable)) {
    const std::string line = fmt::to_string(fmt::join(cells, "  "));
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  if (!sheet.notes.empty()) text += '\n';
  for (const std::string& note : sheet.notes) text += printable(note) + '\n';
  return text;
}

std::string as_markdown(const Sheet& sheet) {
  auto lines = aligned_cells(sheet.table, escape_markdown);
  std::vector<std::string> rule;
  for (size_t i = 0; i < sheet.table.columns.size(); ++i) {
    const std::string dashes(std::max<size_t>(width_of(lines[0][i]), 3) - 1, '-');
    rule.push_back(dashes + (sheet.table.columns[i].numeric ? ':' : '-'));
  }
  lines.insert(lines.begin() + 1, rule);
  std::string text = fmt::format("### {}\n\n", escape_markdown(sheet.title));
  for (const auto& cells : lines) text += fmt::format("| {} |\n", fmt::join(cells, " | "));
  if (!sheet.notes.empty()) text += '\n';
  for (const std::string& note : sheet.notes) text += fmt::format("- {}\n", escape_markdown(note));
  return text;
}

std::string cell(std::optional<double> value, int decimals, std::string_view suffix) {
  return value ? fmt::format("{:.{}f}{}", *value, decimals, suffix) : "-";
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t bytes = printable_bytes(text);
    if (bytes != 0) {
      result += text.substr(0, bytes);
    } else {
      result += text[0] == '\n' ? "\\n" : fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    }
    text.remove_prefix(std::max<size_t>(bytes, 1));
  }
  return result;
}

std::string escape_markdown(std::string_view text) {
  const std::string line = printable(text);
  const auto in_word = [&](size_t i) {
    return i < line.size() && std::isalnum(static_cast<unsigned char>(line[i])) != 0;
  };
  std::string result;
  for (size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (is_one_of(c, "<>&")) {
      result += escape_xml({&c, 1});
      continue;
    }
    // An underscore inside a word, as in grid_stride, is never emphasis.
    if (is_one_of(c, "\\`*[]|~$#") || (c == '_' && !(in_word(i - 1) && in_word(i + 1)))) result += '\\';
    result += c;
  }
  return result;
}

std::string escape_xml(std::string_view text) {
  std::string result;
  for (const char c : printable(text)) {
    switch (c) {
      case '<': result += "&lt;"; break;
      case '>': result += "&gt;"; break;
      case '&': result += "&amp;"; break;
      case '"': result += "&quot;"; break;
      case '\'': result += "&#39;"; break;
      default: result += c;
    }
  }
  return result;
}

std::string escape_csv(std::string_view text) {
  const std::string line = printable(text);
  const size_t first = line.find_first_not_of(' ');
  std::string result = first != std::string::npos && is_one_of(line[first], "=+-@") ? "'" : "";
  for (const char c : line) result.append(c == '"' ? 2 : 1, c);
  // Some spreadsheets split at semicolons too.
  return line.find_first_of(",;\"") == std::string::npos ? result : '"' + result + '"';
}

}  // namespace redtune::tuner
