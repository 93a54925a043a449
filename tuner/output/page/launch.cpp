#include <fmt/format.h>

#include "harness/catalog.hpp"
#include "tuner/output/header.hpp"
#include "tuner/output/page/sections.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/report/metrics.hpp"

namespace redtune::tuner::page {
namespace {

Markup copyable(const std::string& code) {
  Markup lines;
  for (size_t start = 0, end = 0; start < code.size(); start = end + 1) {
    end = std::min(code.find('\n', start), code.size());
    lines += markup("{}\n", code.substr(start, end - start));
  }
  return markup("<div class=\"code\"><button type=\"button\">Copy</button><pre>{}</pre></div>\n", lines);
}

std::string geometry_of(const Winner& best) {
  const Dim3 grid = best.launched_grid;
  const Dim3 block = best.config.block;
  return fmt::format(
      "// {}<<<grid, block, shared_bytes>>> on {} stream{}\n"
      "const dim3 grid({}, {}, {});\nconst dim3 block({}, {}, {});\nconst size_t shared_bytes = {};\n",
      printable(best.config.variant), best.config.streams, best.config.streams == 1 ? "" : "s", grid.x,
      grid.y, grid.z, block.x, block.y, block.z, best.config.shared_bytes);
}

std::string header_of(const Report& report, const WorkloadResult& result) {
  const WorkloadResult winner_only = {.name = result.name,
                                      .workload = result.workload,
                                      .problem = result.problem,
                                      .best = result.best,
                                      .coverage = result.coverage};
  const Report alone = {.replayed = report.replayed,
                        .device = report.device,
                        .environment = report.environment,
                        .workloads = {winner_only}};
  return render_header({&alone, 1}, "tuned");
}

}  // namespace

Markup launch_section(const Report& report, const WorkloadResult& result) {
  if (!result.best) return markup("<h3>The winning launch</h3>\n<p>There is no winner.</p>\n");
  const Winner& best = *result.best;
  std::string resources = result.workload.kernel
                              ? "From " + printable(result.workload.kernel->source)
                              : fmt::format("Occupancy {:.0f}%", 100 * winner_as_candidate(result).occupancy);
  if (const auto compiled = result.variants.find(best.config.variant); compiled != result.variants.end()) {
    const KernelLimits& limits = compiled->second.limits;
    resources += fmt::format(", {} registers a thread, {} bytes of static shared memory", limits.registers,
                             limits.static_shared_bytes);
  }
  if (!best.ties.empty()) resources += fmt::format(". It ties with {} more", best.ties.size());
  Markup section = markup("<h3>The winning launch</h3>\n<p><b>{}</b>. {}.</p>\n{}", describe(best.config),
                          resources, result.workload.is_case() ? Markup() : copyable(geometry_of(best)));
  // An old report may name a variant that is gone.
  if (harness::config_of(best.config) || result.workload.kernel) {
    section += markup("<details><summary>As a header</summary>\n{}</details>\n",
                      copyable(header_of(report, result)));
  }
  return section;
}

}  // namespace redtune::tuner::page
