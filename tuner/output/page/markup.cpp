#include "tuner/output/page/markup.hpp"

#include <algorithm>

namespace redtune::tuner::page {

Markup table(const std::vector<Column>& columns, const std::vector<Row>& rows) {
  const auto alignment = [&](size_t i) { return columns.at(i).numeric ? "number" : "text"; };
  Markup head;
  for (size_t i = 0; i < columns.size(); ++i)
    head += markup(R"(<th class="{}">{}</th>)", alignment(i), columns[i].title);
  Markup body;
  for (const Row& row : rows) {
    Markup cells;
    for (size_t i = 0; i < row.cells.size(); ++i)
      cells += markup(R"(<td class="{}">{}</td>)", alignment(i), row.cells[i]);
    body += markup("<tr class=\"{}\">{}</tr>\n", row.style, cells);
  }
  return markup(
      "<div class=\"scroll\"><table>\n<thead><tr>{}</tr></thead>\n<tbody>\n{}</tbody></table></div>\n", head,
      body);
}

Markup bar(double share) {
  return markup(R"(<span class="bar"><span style="width:{:.1f}%"></span></span>)",
                100 * std::clamp(share, 0.0, 1.0));
}

}  // namespace redtune::tuner::page
