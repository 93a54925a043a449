// redtune report
#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tuner/base/values.hpp"
#include "tuner/cli/command.hpp"
#include "tuner/cli/flags.hpp"
#include "tuner/output/exports.hpp"
#include "tuner/output/page/page.hpp"
#include "tuner/output/selection.hpp"
#include "tuner/output/table.hpp"
#include "tuner/storage/completeness.hpp"
#include "tuner/storage/files.hpp"
#include "tuner/storage/outputs.hpp"
#include "tuner/storage/report_json.hpp"

namespace redtune::cli {
namespace {

using Reports = std::vector<tuner::Report>;
using Text = const std::string&;

template <std::string (*Render)(const tuner::Report&)>
std::string each(Reports& reports) {
  std::string text;
  for (const tuner::Report& report : reports) text += (text.empty() ? "" : "\n") + Render(report);
  return text;
}

template <std::string (*Render)(const tuner::Report&)>
std::string joined(Reports& reports) {
  return Render(tuner::as_one_report(std::move(reports)));
}

std::string single_json(Reports& reports) {
  if (reports.size() > 1) throw InputError("--format json takes one report; 'redtune merge' joins several");
  return tuner::render_report(reports.front());
}

struct Format {
  std::string_view name;
  std::string_view extension;       // Of an output file that implies it.
  std::string (*render)(Reports&);  // May take them apart.
};

constexpr auto formats = std::to_array<Format>({
    {"table", ".txt", each<tuner::render_table>},
    {"markdown", ".md", each<tuner::render_markdown>},
    {"html", ".html", [](Reports& reports) { return tuner::render_html(reports); }},
    {"svg", ".svg", joined<tuner::render_svg>},
    {"csv", ".csv", [](Reports& reports) { return tuner::render_csv(reports); }},
    {"json", ".json", single_json},
    {"gbench", ".json", joined<tuner::render_gbench>},
    {"t4", ".json", joined<tuner::render_t4>},
});

class ReportCommand {
 public:
  explicit ReportCommand(CLI::App& app) {
    app.add_option("reports", files_, "Reports from tune or sweep")->type_name("REPORT")->required();
    std::vector<std::string_view> names;
    std::ranges::transform(formats, std::back_inserter(names), &Format::name);
    add_flag_value(app, "--format", "FORMAT",
                   fmt::format("{} (default: by the output's extension, or table)", fmt::join(names, ", ")),
                   [this, names](Text text) { format_ = &formats.at(tuner::parse_choice(text, names)); });
    app.add_option("-o,--output", output_, "Write here, in place of standard output")->type_name("FILE");
    app.add_option("--workload", workload_, "Only this workload, or these: whole/sum/f32")->type_name("NAME");
    add_flag_value(app, "--top", "N",
                   "Keep only each workload's N fastest configs, and each variant's fastest",
                   [this](Text text) { top_ = tuner::parse_count(text); });
    app.add_flag("--baseline", baseline_, "Keep only what the gate and a header need")->excludes("--top");
  }

  int run() const {
    const Format& chosen = format();
    // A plain copy over a report is more likely `-o *.json` than meant.
    const bool is_report = chosen.name == "json" && (format_ != nullptr || top_ || baseline_ || workload_);
    if (output_) tuner::check_outputs({{"-o", *output_, is_report}}, files_);
    Reports reports;
    std::ranges::transform(files_, std::back_inserter(reports),
                           [](Text file) { return tuner::read_report(file); });
    if (workload_) tuner::keep_workloads(reports, *workload_);
    for (tuner::Report& report : reports) {
      if (top_) tuner::keep_fastest(report, *top_);
      if (baseline_) tuner::keep_baseline(report);
    }
    if (output_ && is_report) tuner::check_no_loss(*output_, reports.front(), false);
    // The paths in a report start at its file.
    const std::string text = output_ && chosen.name == "json" && reports.size() == 1
                                 ? tuner::render_report(reports.front(), *output_)
                                 : chosen.render(reports);
    if (output_) {
      tuner::write_file_atomically(*output_, text);
    } else {
      std::fwrite(text.data(), 1, text.size(), stdout);
    }
    return 0;
  }

 private:
  [[nodiscard]] const Format& format() const {
    if (format_ != nullptr) return *format_;
    const std::string extension =
        tuner::normalized(std::filesystem::path(output_.value_or("")).extension().string());
    if (extension.empty()) return formats.front();
    const auto* implied =
        std::ranges::find(formats, extension == ".htm" ? ".html" : extension, &Format::extension);
    if (implied != formats.end()) return *implied;
    std::set<std::string_view> known;
    for (const Format& format : formats) known.insert(format.extension);
    throw InputError(fmt::format("-o: no format has the extension {}; use one of {}, or give --format",
                                 tuner::in_quotes(extension), fmt::join(known, ", ")));
  }

  std::vector<std::string> files_;
  const Format* format_ = nullptr;
  std::optional<std::string> output_;
  std::optional<std::string> workload_;
  std::optional<size_t> top_;
  bool baseline_ = false;
};

const Registration<ReportCommand> registration("report",
                                               "Show reports as a table, a page or another tool's format");

}  // namespace
}  // namespace redtune::cli
