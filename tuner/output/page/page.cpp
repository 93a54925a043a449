#include "tuner/output/page/page.hpp"

#include "runtime/errors.hpp"
#include "tuner/output/page/chart.hpp"
#include "tuner/output/page/sections.hpp"
#include "tuner/output/table.hpp"
#include "tuner/page_assets.hpp"
#include "tuner/report/metrics.hpp"

namespace redtune::tuner {
namespace page {
namespace {

std::string anchor_of(size_t report, size_t workload) { return fmt::format("r{}w{}", report, workload); }

Markup summary_of(const Sheet& sheet, const Report& report, size_t report_index) {
  std::vector<Row> rows;
  for (const std::vector<std::string>& cells : sheet.table.rows) {
    Row row = {{cells.begin(), cells.end()}};
    if (rows.size() < report.workloads.size()) {
      row.cells[0] = markup(R"(<a href="#{}">{}</a>)", anchor_of(report_index, rows.size()), cells[0]);
    }
    rows.push_back(row);
  }
  Markup summary = markup("<div class=\"winners\">{}</div>\n", table(sheet.table.columns, rows));
  for (const std::string& note : sheet.notes) summary += markup("<p class=\"note\">{}</p>\n", note);
  return summary;
}

Markup origin_of(const Environment& environment) {
  Markup origin =
      markup("<p class=\"note\">redtune {}, driver {}, toolkit {}, kernels {}, seed {}<br><code>{}</code>",
             environment.redtune_version, environment.driver, environment.toolkit, environment.source_hash,
             environment.seed, environment.command);
  if (!environment.update_command.empty()) {
    origin += markup("<br>The winners, floors, defaults and peers were timed again by <code>{}</code>",
                     environment.update_command);
  }
  return markup("{}</p>\n", origin);
}

// Closed ones cost the browser no layout.
Markup details_of(const Report& report, const WorkloadResult& result, const std::string& anchor) {
  const Markup trimmed =
      result.omitted.empty()
          ? Markup()
          : markup(
                "<p class=\"note\">This report was trimmed: the axes and maps below show only "
                "the {} configs that it kept.</p>\n",
                result.candidates.size());
  return markup(
      "<details class=\"workload\" id=\"{}\"{}><summary>{} <span>{} configs "
      "timed</span></summary>\n{}{}{}{}{}{}</details>\n",
      anchor, report.workloads.size() == 1 ? " open" : "", result.name, configs_measured(result),
      launch_section(report, result), ladder_section(report, result), trimmed, axes_section(result),
      result.workload.is_case() ? Markup() : heat_map_section(result), rejected_section(result));
}

Markup article_of(const Report& report, size_t index) {
  const Sheet sheet = summarise(report);
  Markup charts;
  for (const Markup& chart : bandwidth_charts(report)) charts += chart;
  Markup workloads;
  for (size_t i = 0; i < report.workloads.size(); ++i) {
    workloads += details_of(report, report.workloads[i], anchor_of(index, i));
  }
  return markup(
      "<article>\n<h1>{}</h1>\n{}<div "
      "class=\"charts\">\n{}</div>\n<h2>Winners</h2>\n{}<h2>Workloads</h2>\n{}</article>\n",
      sheet.title, origin_of(report.environment), charts, summary_of(sheet, report, index), workloads);
}

}  // namespace
}  // namespace page

std::string render_html(std::span<const Report> reports) {
  using page::Markup;
  Markup articles;
  for (size_t i = 0; i < reports.size(); ++i) articles += page::article_of(reports[i], i);
  return page::markup(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>redtune: {}</title>
<style>
{}</style>
</head>
<body>
{}<script>
{}</script>
</body>
</html>
)",
                      reports.size() == 1 ? reports.front().device.name : "reports",
                      Markup::trusted(page_css), articles, Markup::trusted(page_js))
      .source();
}

std::string render_svg(const Report& report) {
  if (report.workloads.empty()) throw InputError("the report has no workloads to chart");
  return page::bandwidth_charts(report).front().source();
}

}  // namespace redtune::tuner
