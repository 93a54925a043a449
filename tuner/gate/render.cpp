#include "tuner/gate/render.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "tuner/base/text.hpp"
#include "tuner/gate/run_fields.hpp"
#include "tuner/json/dump.hpp"

namespace redtune::tuner::gate {
namespace {

using nlohmann::ordered_json;

// Indexed by Decision.
constexpr std::array<std::string_view, 5> decision_names = {"same", "faster", "slower", "wrong", "unjudged"};
constexpr std::array<std::string_view, 5> decision_labels = {"ok", "faster", "REGRESSION", "WRONG",
                                                             "can't judge"};

std::string_view label_of(Decision decision) { return decision_labels.at(static_cast<size_t>(decision)); }

size_t count_of(const Findings& findings, Decision decision) {
  return std::ranges::count(findings.workloads, decision,
                            [](const Finding& finding) { return finding.judgement.decision; });
}

// Another benchmark's times may be nanoseconds.
std::string time_cell(double time_us) {
  return cell(time_us,
              time_us > 0 ? std::clamp(2 - static_cast<int>(std::floor(std::log10(time_us))), 2, 6) : 2);
}

std::vector<std::string> row_of(const Finding& finding) {
  const Judgement& judgement = finding.judgement;
  std::vector<std::string> row = {
      finding.name, "-", "-", "-", "-", "-", std::string(label_of(judgement.decision))};
  if (!judgement.change) return row;
  const Change& change = *judgement.change;
  row[1] = time_cell(change.before_us);
  row[2] = time_cell(change.before_us + change.by_us);
  if (change.before_us > 0) {
    row[3] = fmt::format("{:+.1f}%", 100 * change.by_us / change.before_us);
    row[4] = fmt::format("±{:.1f}%", 100 * judgement.margin_us / change.before_us);
  }
  row[5] = std::to_string(finding.evidence.after.size());
  return row;
}

std::string tally(const Findings& findings) {
  std::vector<std::string> parts;
  for (size_t i = 0; i < decision_names.size(); ++i) {
    const size_t count = count_of(findings, static_cast<Decision>(i));
    if (count != 0) parts.push_back(fmt::format("{} {}", count, decision_names.at(i)));
  }
  const Rules& rules = findings.rules;
  return fmt::format("Workloads: {}. A slow-down counts past {:g}%{}.", fmt::join(parts, ", "),
                     100 * rules.threshold,
                     rules.min_change_us > 0 ? fmt::format(" and {:g} µs", rules.min_change_us) : "");
}

std::string_view headline(const Findings& findings) {
  switch (exit_status(findings)) {
    case 0: return findings.accepted ? "Updated" : "Passed";
    case 1: return "Failed";
    default: return "Can't judge";
  }
}

Sheet summarise(const Findings& findings) {
  Sheet sheet{.title = fmt::format("{}: {}", headline(findings), findings.title)};
  sheet.table.columns = {{"workload"},           {"before µs", true}, {"now µs", true}, {"change", true},
                         {"95% interval", true}, {"processes", true}, {"verdict"}};
  const std::optional<std::string> obstacle = common_obstacle(findings);
  for (const Finding& finding : findings.workloads) {
    sheet.table.rows.push_back(row_of(finding));
    const Judgement& judgement = finding.judgement;
    if (obstacle || judgement.cause.empty()) continue;
    sheet.notes.push_back(
        fmt::format("{}: {}: {}", finding.name, label_of(judgement.decision), judgement.cause));
    sheet.notes.append_range(judgement.details);
  }
  sheet.notes.append_range(findings.notes);
  sheet.notes.push_back(obstacle ? *obstacle : tally(findings));
  return sheet;
}

std::string junit_case(const Finding& finding) {
  const Judgement& judgement = finding.judgement;
  std::string text =
      fmt::format("    <testcase classname=\"redtune.gate\" name=\"{}\">\n", escape_xml(finding.name));
  const std::vector<std::string> row = row_of(finding);
  const std::string times =
      judgement.change ? fmt::format("{} µs before, {} µs now: {} {}", row[1], row[2], row[3], row[4]) : "";
  if (judgement.decision != Decision::same && judgement.decision != Decision::faster) {
    std::string more = times.empty() ? "" : "\n" + times;
    for (const std::string& line : judgement.details) more += "\n" + escape_xml(line);
    // Not <skipped>, which CI servers show as a pass. GitLab shows the element's text, not its message.
    text += fmt::format("      <{0} type=\"{1}\" message=\"{2}\">{3}: {2}{4}</{0}>\n",
                        judgement.decision == Decision::unjudged ? "error" : "failure",
                        decision_names.at(static_cast<size_t>(judgement.decision)),
                        escape_xml(judgement.cause), escape_xml(label_of(judgement.decision)), more);
  }
  if (!times.empty()) text += fmt::format("      <system-out>{}</system-out>\n", times);
  return text + "    </testcase>\n";
}

}  // namespace

std::string render_table(const Findings& findings) { return as_text(summarise(findings)); }
std::string render_markdown(const Findings& findings) { return as_markdown(summarise(findings)); }

std::string render_junit(const Findings& findings) {
  std::vector<Finding> cases = findings.workloads;
  if (cases.empty())
    cases.push_back({.name = "baseline", .judgement = {.cause = common_obstacle(findings).value()}});
  const Findings shown{.workloads = cases};
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"redtune gate\" tests=\"{}\" failures=\"{}\" errors=\"{}\">\n",
      cases.size(), count_of(shown, Decision::slower) + count_of(shown, Decision::wrong),
      count_of(shown, Decision::unjudged));
  for (const Finding& finding : cases) text += junit_case(finding);
  return text + "  </testsuite>\n</testsuites>\n";
}

std::string render_json(const Findings& findings) {
  ordered_json workloads = ordered_json::array();
  for (const auto& [name, evidence, judgement, obstacle, discarded] : findings.workloads) {
    ordered_json entry = {{"name", name},
                          {"verdict", decision_names.at(static_cast<size_t>(judgement.decision))},
                          {"cause", judgement.cause}};
    if (!judgement.details.empty()) entry["details"] = judgement.details;
    if (judgement.change) {
      entry["before_us"] = judgement.change->before_us;
      entry["change_us"] = judgement.change->by_us;
      entry["margin_us"] = judgement.margin_us;
    }
    entry["paired"] = evidence.paired;
    entry["before"] = json::Writer::write(evidence.before);
    entry["after"] = json::Writer::write(evidence.after);
    entry["floor_before"] = json::Writer::write(evidence.floors.before);
    entry["floor_after"] = json::Writer::write(evidence.floors.after);
    entry["discarded"] = json::Writer::write(discarded);
    workloads.push_back(entry);
  }
  return json::dump_document({{"format", "redtune-gate"},
                              {"version", 1},
                              {"exit_status", exit_status(findings)},
                              {"threshold", findings.rules.threshold},
                              {"min_change_us", findings.rules.min_change_us},
                              {"workloads", workloads}});
}

std::optional<std::string> common_obstacle(const Findings& findings) {
  if (findings.accepted) return std::nullopt;
  if (findings.workloads.empty()) return "the baseline has no workloads";
  const std::string& cause = findings.workloads.front().judgement.cause;
  const bool shared = std::ranges::all_of(findings.workloads, [&](const Finding& finding) {
    const Judgement& judgement = finding.judgement;
    return judgement.decision == Decision::unjudged && !judgement.change && judgement.cause == cause;
  });
  return shared ? std::optional(cause) : std::nullopt;
}

}  // namespace redtune::tuner::gate
