// redtune gate
#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "runtime/compile/sources.hpp"
#include "runtime/errors.hpp"
#include "tuner/base/text.hpp"
#include "tuner/base/values.hpp"
#include "tuner/cli/command.hpp"
#include "tuner/cli/report_defaults.hpp"
#include "tuner/gate/edge_sizes.hpp"
#include "tuner/gate/live.hpp"
#include "tuner/gate/old_tree.hpp"
#include "tuner/gate/render.hpp"
#include "tuner/gate/stored.hpp"
#include "tuner/gate/update.hpp"
#include "tuner/input/spec_file.hpp"
#include "tuner/run/identity.hpp"
#include "tuner/storage/files.hpp"
#include "tuner/storage/outputs.hpp"
#include "tuner/storage/report_json.hpp"
#include "tuner/worker/session.hpp"
#include "tuner/worker/supervisor.hpp"

namespace redtune::cli {
namespace {

namespace gate = tuner::gate;
using Text = const std::string&;

double parse_microseconds(Text text) {
  double value = -1;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value);
  if (parsed.ptr == text.data() + text.size() && std::isfinite(value) && value >= 0) return value;
  throw InputError(
      fmt::format("{} is not a number of microseconds, such as 0 or 0.4", tuner::in_quotes(text)));
}

class Gate {
 public:
  explicit Gate(CLI::App& app) : app_(app), common_(app) {
    app.add_option("baseline", baseline_, "A report; or, with --candidate, Google Benchmark JSON")
        ->type_name("BASELINE.json")
        ->required();
    auto* against =
        add_flag_value(app, "--against", "DIR", "Time an older checkout too, in place of stored times",
                       [this](Text text) { against_ = text; });
    auto* update =
        app.add_flag("--update", update_, "Write today's times into the baseline")->excludes(against);
    auto* candidate = add_flag_value(app, "--candidate", "FILE", "Compare with this file; needs no GPU",
                                     [this](Text text) { candidate_ = text; });
    candidate->excludes(against)->excludes(update);
    for (const char* name : {"--device", "--cache", "--seed", "--kernel-dir", "--launch-timeout"}) {
      candidate->excludes(name);
    }
    add_flag_value(app, "--kernel", "KERNEL", "Where the baseline's spec or case is now", [this](Text text) {
      kernel_ = text;
    })->excludes(candidate);
    default_to_report(app);
    add_flag_value(app, "--threshold", "PERCENT", "The slow-down that is allowed (default 2%)",
                   [this](Text text) { tolerance_.threshold = tuner::parse_percentage(text); });
    add_flag_value(app, "--min-change-us", "US",
                   "Also allow this many microseconds (default 0.4; 0 for other programs' benchmarks)",
                   [this](Text text) { tolerance_.min_change_us = parse_microseconds(text); });
    add_output(app, "--markdown", "Write the table as Markdown, for a pull request", gate::render_markdown);
    add_output(app, "--junit", "Write JUnit XML", gate::render_junit);
    add_output(app, "--json", "Write the verdicts with every sample", gate::render_json);
  }

  int run() const {
    check_outputs({baseline_, candidate_.value_or(""), kernel_.value_or("")});
    if (candidate_) return present(gate::compare_files(baseline_, *candidate_, tolerance_));
    gate::Baseline baseline = gate::read_baseline(baseline_);
    tuner::reread_kernels(baseline.report, kernel_);
    // With no old code, timing today's kernels on both sides would pass whatever a new redtune did to them.
    const bool paired = against_ && gate::find_old_code(baseline.report, *against_);
    if (against_ && !paired) gate::require_checkout(*against_, baseline_);
    const gate::GpuSetup setup = setup_for(baseline, paired);
    check_outputs(files_read_for(baseline, setup));
    if (!update_) {
      gate::Findings findings = gate::measure_and_compare(baseline, setup, tolerance_);
      if (against_ && !paired)
        findings.notes.push_back(*against_ +
                                 " has none of the code that is timed, so the stored times are used.");
      return present(findings);
    }

    tuner::check_writable(baseline_);
    const gate::Update update = gate::update_baseline(baseline, setup, tolerance_, command_line());
    if (update.report) tuner::write_report(*update.report, baseline_);
    return present(update.findings);
  }

 private:
  using Render = std::string (*)(const gate::Findings&);
  struct Output {
    tuner::OutputFile file;
    Render render;
  };

  void add_output(CLI::App& app, Text name, Text help, Render render) {
    add_flag_value(app, name, "FILE", help, [this, name, render](Text path) {
      outputs_.push_back({{name, path}, render});
    })->group("Output");
  }

  void check_outputs(const std::vector<std::string>& inputs) const {
    std::vector<tuner::OutputFile> files(outputs_.size());
    std::ranges::transform(outputs_, files.begin(), &Output::file);
    tuner::check_outputs(files, inputs);
  }

  [[nodiscard]] std::vector<std::string> files_read_for(const gate::Baseline& baseline,
                                                        const gate::GpuSetup& setup) const {
    std::vector<std::string> files;
    if (outputs_.empty()) return files;
    const auto add = [&files](const auto& more) { files.append_range(more); };
    for (Text folder : setup.settings.kernel_dirs) add(load_sources(folder).files);
    for (const tuner::WorkloadResult& result : baseline.report.workloads)
      add(tuner::identity_of(result.workload).files());
    return files;
  }

  [[nodiscard]] gate::GpuSetup setup_for(const gate::Baseline& baseline, bool paired) const {
    harness::Settings settings = settings_for(app_, common_, baseline.report.environment);
    if (app_.count("--kernel-dir") != 0)
      settings.kernel_dirs = {gate::kernel_tree(settings.kernel_dirs.front())};
    // A project that only uses redtune has no old kernel headers.
    if (paired) {
      settings.kernel_dirs.push_back(
          gate::find_kernel_tree(*against_).value_or(settings.kernel_dirs.front()));
    }
    const auto check_edge_sizes = [settings](const tuner::WorkloadResult& result,
                                             const DeviceLimits& device) {
      tuner::worker::Session session(settings, {});
      return gate::flaw_at_edge_sizes(session, result, device);
    };
    return {[](const harness::Settings& chosen) { return tuner::open_worker(chosen); }, settings,
            against_.value_or(""), check_edge_sizes};
  }

  [[nodiscard]] int present(const gate::Findings& findings) const {
    for (const Output& output : outputs_)
      tuner::write_file_atomically(output.file.path, output.render(findings));
    if (const auto obstacle = gate::common_obstacle(findings))
      throw CannotMeasure(tuner::printable(*obstacle));
    fmt::print("{}", gate::render_table(findings));
    return gate::exit_status(findings);
  }

  const CLI::App& app_;
  CommonFlags common_;
  std::string baseline_;
  std::optional<std::string> candidate_;
  std::optional<std::string> against_;
  std::optional<std::string> kernel_;
  bool update_ = false;
  gate::Tolerance tolerance_;
  std::vector<Output> outputs_;
};

const Registration<Gate> registration("gate", "Fail if a baseline's winners have become slower or wrong");

}  // namespace
}  // namespace redtune::cli
