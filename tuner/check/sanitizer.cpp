#include "tuner/check/sanitizer.hpp"

#include <algorithm>
#include <future>
#include <ranges>

#include "runtime/errors.hpp"
#include "runtime/files/workspace.hpp"
#include "tuner/base/text.hpp"
#include "tuner/worker/wire.hpp"

namespace redtune::tuner {
namespace {

// The check fills all memory with poison, so initcheck would find nothing.
constexpr std::array tools = {"memcheck", "synccheck", "racecheck"};
constexpr std::chrono::seconds time_limit{60};
constexpr double launch_timeout_s = 10;

struct KnownReport {
  std::string_view start;
  Cause cause;
  const char* seen;
  const char* likely;
};

constexpr auto known_reports = std::to_array<KnownReport>({
    {"Error: Race reported", Cause::race, "threads race in shared memory", "a missing __syncthreads()"},
    {"Warning: Race reported", Cause::race, "the lanes of a warp race in shared memory",
     "a missing __syncwarp(); since sm_70 lanes do not run in step, and volatile does not order them"},
    {"Invalid __", Cause::fault, "it accesses memory that is not its own",
     "an index past the end of a shared or local array"},
    {"Barrier error", Cause::race, "not all of a barrier's threads reach it",
     "__syncthreads() in a branch, or a warp's mask that names lanes which are elsewhere"},
});

// The tool's own lines, without their prefix.
std::vector<std::string> lines_of(std::string_view output) {
  std::vector<std::string> lines;
  for (const auto part : std::views::split(output, '\n')) {
    const std::string_view line(part);
    const size_t start = line.find_first_not_of("= ");
    if (line.starts_with("=========") && start != std::string_view::npos &&
        !line.ends_with("COMPUTE-SANITIZER"))
      lines.push_back(printable(line.substr(start)));
  }
  return lines;
}

}  // namespace

Sanitized read_sanitizer_output(std::string_view output, bool succeeded) {
  const std::vector<std::string> lines = lines_of(output);
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    for (const KnownReport& report : known_reports) {
      if (!line->starts_with(report.start)) continue;
      // The next line has the other access, or the place.
      const std::string text = line + 1 == lines.end() ? *line : *line + ' ' + line[1];
      return Diagnosis{report.cause, report.seen, report.likely, "compute-sanitizer: " + text};
    }
  }
  const auto is_clean = [](const std::string& line) { return line.contains(" SUMMARY: 0 "); };
  if (succeeded && std::ranges::any_of(lines, is_clean)) return std::nullopt;
  const auto cause = std::ranges::find_if_not(lines, is_clean);
  return std::unexpected(cause != lines.end() ? *cause : printable(output.substr(0, output.find('\n'))));
}

Sanitized Sanitizer::operator()(const std::vector<harness::Probe>& probes) const {
  harness::Settings patient = settings;
  patient.launch_timeout_s = std::max(settings.launch_timeout_s, launch_timeout_s);
  const auto run_tool = [&](const char* tool) -> Sanitized {
    std::vector<std::string> words = {program,
                                      "--tool",
                                      tool,
                                      "--kernel-name-exclude",
                                      "kns=7redtune7harness",
                                      "--report-api-errors",
                                      "no",
                                      "--target-processes",
                                      "application-only",
                                      "--print-limit",
                                      "1"};
    words.append_range(probe_command);
    try {
      const Workspace workspace;
      words.push_back(workspace.write("probes", worker::encode(patient, probes)));
      const Workspace::Run run = workspace.run(words, time_limit);
      return read_sanitizer_output(run.output, run.succeeded);
    } catch (const CannotMeasure& error) {
      return std::unexpected(error.what());
    }
  };
  std::vector<std::future<Sanitized>> runs;
  runs.reserve(tools.size());
  for (const char* tool : tools) runs.push_back(std::async(std::launch::async, run_tool, tool));
  Sanitized all;
  for (std::future<Sanitized>& run : runs) {
    Sanitized one = run.get();
    if (one && *one) return one;
    if (all) all = std::move(one);
  }
  return all;
}

}  // namespace redtune::tuner
