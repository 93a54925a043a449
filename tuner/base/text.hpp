// Tables of text, and the escaping that keeps a user's words as words in each format.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace redtune::tuner {

struct Column {
  std::string title;
  bool numeric = false;  // Aligned to the right.
};

struct Table {
  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows;  // Unescaped. A short row ends in empty cells.
};

// A title, a table and sentences: what both the terminal and Markdown show.
struct Sheet {
  std::string title;
  Table table;
  std::vector<std::string> notes;
};

std::string as_text(const Sheet& sheet);
std::string as_markdown(const Sheet& sheet);

// The value to so many decimals and then the suffix, or "-" for none.
std::string cell(std::optional<double> value, int decimals, std::string_view suffix = "");

// One line of valid UTF-8: control characters are spelt out, so that they cannot steer a terminal.
std::string printable(std::string_view text);

std::string escape_markdown(std::string_view text);
std::string escape_xml(std::string_view text);

// Quoted where need be. Text that a spreadsheet would run as a formula gets a leading apostrophe.
std::string escape_csv(std::string_view text);

}  // namespace redtune::tuner
