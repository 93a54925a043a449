#include "tuner/output/header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <cctype>
#include <span>
#include <tuple>

#include "harness/catalog.hpp"
#include "redtune/defaults.hpp"
#include "tuner/base/values.hpp"
#include "tuner/output/case_header.hpp"
#include "tuner/output/cpp_text.hpp"
#include "tuner/output/launch_header.hpp"
#include "tuner/output/launch_support.hpp"
#include "tuner/report/describe.hpp"

namespace redtune::tuner {
namespace {

struct Row {
  std::string gpu;
  Layout layout = Layout::whole;
  std::string op;
  Type type = Type::f32;
  u64 longest_segment = 0;
  std::string call;  // The initializers past `origin`; none where they would all be the defaults.
  Coverage coverage;
  Coverage timed;  // The one shape that was timed.
  std::string config;
  int rank = 0;  // Of rows that cover the same, the lowest is used: measured, cold and aligned come first.
  double time_us = 0;
  std::string origin;
  size_t layer = 0;  // Above that of every narrower row which it overlaps.
};

std::string initializer(const harness::Candidate& config) {
  if (!harness::config_of(config)) {
    throw InputError(fmt::format("its winner is {}, a variant that this redtune lacks; tune it again",
                                 in_quotes(config.variant)));
  }
  std::string grid = describe(config.grid) + "()";
  if (config.grid.rule == Grid::Rule::blocks) grid = fmt::format("blocks({})", config.grid.count);
  if (config.grid.rule == Grid::Rule::per_multiprocessor)
    grid = fmt::format("per_multiprocessor({})", config.grid.count);
  return fmt::format("{{::redtune::Variant::{}, {{{}, {}, {}}}, ::redtune::Grid::{}, {}, {}{}}}",
                     config.variant, config.block.x, config.block.y, config.block.z, grid,
                     config.shared_bytes, config.streams,
                     config.chunk_bytes == 0 ? "" : fmt::format(", {}", config.chunk_bytes));
}

auto ends_of(const Coverage& coverage) {
  return std::tie(coverage.rows.min, coverage.columns.min, coverage.rows.max, coverage.columns.max);
}

// A range has a result for each size at which a row was tried, and the row must have kept up at all of them.
bool takes_any_lengths(const Report& report, const WorkloadResult& result) {
  const auto shares_row = [&](const WorkloadResult& other) {
    harness::Workload resized = other.workload;
    resized.shape = result.workload.shape;
    return other.best && resized == result.workload && ends_of(other.coverage) == ends_of(result.coverage);
  };
  return std::ranges::all_of(report.workloads, [&](const WorkloadResult& other) {
    return !shares_row(other) || other.best->any_lengths;
  });
}

// A winner that is not known to suit any lengths is kept for calls that promise lengths like its own.
u64 longest_segment_of(const Report& report, const WorkloadResult& result, const Winner& best) {
  const harness::Workload& workload = result.workload;
  if (workload.layout != Layout::segments || workload.longest != 0) return workload.longest;
  if (best.any_lengths && takes_any_lengths(report, result)) return any_length;
  const bool fixed_teams = needs_even_lengths(harness::config_of(best.config).value_or(Config{}).variant);
  return workload.memory != Memory::device && !fixed_teams ? 0 : result.problem.longest_segment;
}

std::string initializer(const Tensor& tensor) {
  std::vector<std::string> dimensions;
  for (const Dimension& dimension : std::span(tensor.at, tensor.count))
    dimensions.push_back(
        fmt::format("{{{}u, {}, {}u}}", dimension.extent, dimension.stride, dimension.place_step));
  return fmt::format("{{{}, {}, {{{}}}}}", tensor.kept, tensor.count, fmt::join(dimensions, ", "));
}

std::string call_of(const WorkloadResult& result, u64 longest_segment) {
  const harness::Workload& workload = result.workload;
  const Layout layout = served_layout(workload, result.problem);
  const u64 pitch = workload.batch == 0 ? padded_pitch(result.problem) : 0;
  // Only for columns and tensors does the best kernel depend on the alignment.
  const bool by_alignment =
      (layout == Layout::columns || layout == Layout::tensor) && workload.memory == Memory::device;
  std::string text =
      fmt::format(", ::redtune::Memory::{}, {}", name_of(workload.memory), workload.batch != 0);
  if (pitch == 0 && !by_alignment && longest_segment == 0)
    return workload.memory == Memory::device && workload.batch == 0 ? "" : text;
  const char* alignment = alignment_of(result.problem) == Alignment::aligned ? "aligned" : "unaligned";
  text += fmt::format(
      ",\n       {}u, ::redtune::Alignment::{}, {}", pitch, by_alignment ? alignment : "any",
      longest_segment == any_length ? "::redtune::any_length" : fmt::format("{}u", longest_segment));
  if (layout != Layout::tensor) return text;
  return text +
         ",\n       // Kept dimensions, all dimensions, and each one's extent, stride and step in C order.\n "
         "      " +
         initializer(result.problem.tensor);
}

Row row_of(const Report& report, const WorkloadResult& result, const Winner& best) {
  const Problem& problem = result.problem;
  const bool warm = report.environment.warm_cache;
  const bool unusual = result.workload.misalign != 0;
  const u64 longest_segment = longest_segment_of(report, result, best);
  return {.gpu = report.device.name,
          .layout = served_layout(result.workload, problem),
          .op = result.workload.op,
          .type = result.workload.type,
          .longest_segment = longest_segment,
          .call = call_of(result, longest_segment),
          .coverage = result.coverage,
          .timed = {{problem.rows, problem.rows}, {problem.columns, problem.columns}},
          .config = in_context(in_quotes(result.name), [&] { return initializer(best.config); }),
          .rank = (report.replayed ? 4 : 0) + (warm ? 2 : 0) + (unusual ? 1 : 0),
          .time_us = best.timing.time_us,
          .origin = fmt::format("{} on {}{}", report.replayed ? "replayed" : "measured", result.name,
                                warm ? ", warm cache" : "")};
}

// Of two rows that a promise satisfies, the one with the stricter promise comes first.
auto group_of(const Row& row) {
  return std::tie(row.gpu, row.layout, row.op, row.type, row.longest_segment, row.call);
}

double breadth(const Coverage& coverage) {
  const auto ratio = [](Range range) {
    return (static_cast<double>(range.max) + 1) / (static_cast<double>(range.min) + 1);
  };
  return ratio(coverage.rows) * ratio(coverage.columns);
}

bool overlap(const Coverage& a, const Coverage& b) {
  const auto meet = [](Range x, Range y) { return x.min <= y.max && y.min <= x.max; };
  return meet(a.rows, b.rows) && meet(a.columns, b.columns);
}

// The narrowest first. Every field takes part, so the reports' order cannot matter.
void sort_rows(std::vector<Row>& rows) {
  std::ranges::sort(rows, {}, [](const Row& row) {
    return std::tuple(breadth(row.coverage), ends_of(row.coverage), row.rank,
                      std::tie(row.time_us, row.origin, row.config), ends_of(row.timed));
  });
}

// The rows of one GPU, layout, operator and type, in the order in which the library should try them.
std::vector<Row> arrange(std::vector<Row> rows) {
  sort_rows(rows);
  // A shape that was tuned keeps its own winner, even inside the neighbourhood of another.
  for (size_t i = 0, count = rows.size(); i < count; ++i) {
    const auto earlier = std::span(rows).first(i);
    const auto first =
        std::ranges::find_if(earlier, [&](const Row& row) { return overlap(row.coverage, rows[i].timed); });
    if (first == earlier.end() || first->config == rows[i].config ||
        ends_of(first->timed) == ends_of(rows[i].timed))
      continue;
    Row exact = rows[i];
    exact.coverage = exact.timed;
    rows.push_back(std::move(exact));
  }
  sort_rows(rows);
  std::vector<Row> kept;
  for (Row& row : rows) {
    bool repeats = false;
    for (const Row& earlier : kept) {
      if (overlap(earlier.coverage, row.coverage)) row.layer = std::max(row.layer, earlier.layer + 1);
      repeats =
          repeats || (ends_of(earlier.coverage) == ends_of(row.coverage) && earlier.config == row.config);
    }
    if (!repeats) kept.push_back(std::move(row));
  }
  // Rows that do not overlap read best in order of size.
  std::ranges::sort(kept, {}, [](const Row& row) { return std::tuple(row.layer, ends_of(row.coverage)); });
  return kept;
}

std::string text_of(const Row& row) {
  const auto& [rows, columns] = row.coverage;
  return fmt::format(
      "      {{{}, ::redtune::Layout::{}, {}, ::redtune::Type::{}, {{{}u, {}u}}, {{{}u, {}u}},\n"
      "       {},\n"
      "       {:.3f}, {}{}}},\n",
      string_literal(row.gpu), name_of(row.layout), string_literal(row.op), name_of(row.type), rows.min,
      rows.max, columns.min, columns.max, row.config, row.time_us, string_literal(row.origin), row.call);
}

// The inner namespace is named after its contents. Two headers then define different types under one
// spelling, so that the linker merges neither their tables nor what a program instantiates on them.
std::string in_namespace(const std::string& name_space, const std::string& contents) {
  boost::crc_optimal<64, 0x42f0e1eba9ea3693> crc;
  crc.process_bytes(contents.data(), contents.size());
  return fmt::format(
      "namespace {0} {{\ninline namespace contents_{1:016x} {{\n\n{2}}}  // namespace contents_{1:016x}\n"
      "}}  // namespace {0}\n",
      name_space, crc.checksum(), contents);
}

}  // namespace

std::string parse_namespace(const std::string& text) {
  const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  const auto is_name = [&](const std::string& name) {
    return !name.empty() && (name[0] < '0' || name[0] > '9') && std::ranges::all_of(name, is_letter);
  };
  if (!std::ranges::all_of(split(text, "::"), is_name)) {
    throw InputError(fmt::format("{} is not a C++ namespace such as tuned or app::tuned", in_quotes(text)));
  }
  return text;
}

std::string render_header(std::span<const Report> reports, const std::string& name_space) {
  std::map<std::tuple<std::string, Layout, std::string, Type, u64, std::string>, std::vector<Row>> groups;
  for (const Report& report : reports) {
    for (const WorkloadResult& result : report.workloads) {
      if (!result.best || result.workload.kernel) continue;
      const Row row = row_of(report, result, *result.best);
      groups[group_of(row)].push_back(row);
    }
  }
  const auto [launches, macros] = launch_code(reports, name_space);
  const LaunchCode cases = case_code(reports, name_space);
  if (groups.empty() && launches.empty() && cases.declarations.empty())
    throw InputError("no workload has a winner, so there is nothing to put in a header");
  std::string body;
  for (const auto& [group, rows] : groups) {
    for (const Row& row : arrange(rows)) body += text_of(row);
  }
  const std::string configs = fmt::format(
      "struct Configs {{\n"
      "  // A call takes the first row that matches it. Each row is:\n"
      "  //   GPU, layout, operator, type, {{least, most}} rows, {{least, most}} columns,\n"
      "  //   {{variant, block, grid, dynamic shared bytes, streams[, chunk bytes]}},\n"
      "  //   microseconds, where that time comes from[, memory, whether it is for a batch\n"
      "  //   [, pitch of padded rows, their alignment, the longest segment that a call may promise]].\n"
      "  static constexpr ::redtune::TunedRow rows[] = {{\n"
      "{}"
      "  }};\n"
      "}};\n\n",
      body);
  if (launches.empty() && cases.declarations.empty()) {
    return fmt::format(
        "// Generated by redtune. Use it as redtune::reduce<{0}::Configs>(...).\n#pragma once\n\n"
        "#include <redtune/config.hpp>\n\n{1}",
        name_space, in_namespace(name_space, configs));
  }
  // A user's own launch needs nothing of redtune's.
  std::string text = "// Generated by redtune.\n#pragma once\n\n";
  if (!launches.empty()) {
    text = fmt::format(
        "// Generated by redtune. With L as one of the structs at the end, launch its kernel as\n"
        "//   for (const auto& pass : L::plan(kernel, n))\n"
        "//     kernel<<<pass.grid, pass.block, pass.shared_bytes, stream>>>(...);\n"
        "#pragma once\n\n{}\n{}{}",
        launch_includes, in_namespace(name_space, launches), macros);
  }
  if (!cases.declarations.empty())
    text += fmt::format("#include <optional>\n\n{}{}", in_namespace(name_space, cases.declarations),
                        cases.macros);
  if (groups.empty()) return text;
  return text + fmt::format(
                    "\n#if __has_include(<redtune/config.hpp>)\n#include <redtune/config.hpp>\n\n"
                    "{}#endif\n",
                    in_namespace(name_space, configs));
}

}  // namespace redtune::tuner
