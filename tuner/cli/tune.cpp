// redtune tune, and redtune sweep
#include <fmt/format.h>

#include <filesystem>

#include "harness/npy.hpp"
#include "tuner/cli/command.hpp"
#include "tuner/cli/flags.hpp"
#include "tuner/cli/gpus.hpp"
#include "tuner/files.hpp"
#include "tuner/input/values.hpp"
#include "tuner/output/header.hpp"
#include "tuner/output/table.hpp"
#include "tuner/replay.hpp"
#include "tuner/report_json.hpp"
#include "tuner/run.hpp"
#include "tuner/search/screen.hpp"

namespace redtune::cli {
namespace {

using harness::InputError;
using Text = const std::string&;

tuner::Shard parse_shard(Text text) {
  const std::vector<std::string> parts = tuner::split(text, "/");
  if (parts.size() != 2) throw InputError(fmt::format("{} is not I/N, such as 2/8", tuner::in_quotes(text)));
  const u64 count = tuner::parse_count(parts[1], {1, 1'000'000});
  return {static_cast<u32>(tuner::parse_count(parts[0], {1, count})), static_cast<u32>(count)};
}

int exit_status(tuner::Trouble trouble) {
  constexpr std::array statuses = {0, 2, 3, 1};
  return statuses.at(static_cast<size_t>(trouble));
}

class Tune {
 public:
  explicit Tune(CLI::App& app)
      : app_(app), workload_(app), space_(app), common_(app, CommonFlags::Gpus::one_or_all) {
    job_.method.exhaustive = app.get_name() == "sweep";
    if (job_.method.exhaustive) {
      add_flag_value(app, "--samples", "N",
                     fmt::format("Samples of every config (default {})", tuner::default_sweep_samples),
                     [this](Text text) { job_.method.samples = tuner::parse_count(text, {1, 100'000}); })
          ->group("Measuring");
    } else {
      add_flag_value(app, "--budget", "TIME", "Wall time for the whole run, such as 10s (default: no limit)",
                     [this](Text text) { budget_s_ = tuner::parse_duration_s(text); })
          ->group("Measuring");
    }
    app.add_flag("--allow-nondeterministic", job_.allow_nondeterministic,
                 "Let configs win whose bits may differ from run to run")
        ->group("Measuring");
    app.add_option("--replay", replay_, "Take the times from this report; needs no GPU")
        ->type_name("REPORT")
        ->group("Measuring")
        ->excludes("--kernel-dir");
    add_flag_value(app, "--shard", "I/N", "Take only every Nth workload, from the Ith (1 to N); see merge",
                   [this](Text text) { job_.shard = parse_shard(text); })
        ->group("Measuring");
    app.add_option("-o,--output", report_, "Write the JSON report")->type_name("FILE")->group("Output");
    app.add_option("--header", header_, "Write the winners as a C++ header")
        ->type_name("FILE")
        ->group("Output");
    add_namespace_flag(app, namespace_)->group("Output");
    app.add_flag("--resume", resume_, "Go on from the journal that an interrupted run left beside its output")
        ->group("Output");
  }

  [[nodiscard]] int run() const {
    const tuner::Budget budget(budget_s_);
    check_outputs();
    tuner::check_size(space_.axes());
    const std::optional<tuner::Report> recording =
        replay_ ? std::optional(tuner::read_report(*replay_)) : std::nullopt;
    const tuner::Job job = recording ? replayed_job(*recording) : job_on(workload_.requests());

    check_sources_are_kept(job.requests);

    if (!recording) check_files(job);
    Gpus gpus = recording ? Gpus(*recording) : Gpus(job.settings, common_.all_devices());
    if (const auto journal = journal_path()) gpus.keep_journals(*journal, resume_, job.settings);
    tuner::RunResult run = [&] {
      tuner::Progress progress(stderr);
      return tuner::run_job(job, gpus.measurers(), budget, progress, gpus.journals());
    }();
    run.report.replayed = recording.has_value();
    run.report.environment.command = command_line();
    write_outputs(run.report);
    if (!run.unfinished) gpus.finish();
    return exit_status(run.trouble);
  }

 private:
  [[nodiscard]] tuner::Job job_on(std::vector<tuner::Request> requests) const {
    tuner::Job job = job_;
    job.requests = std::move(requests);
    job.axes = space_.axes();
    job.settings = common_.settings();
    return job;
  }

  // What the flags leave open is as it was recorded.
  [[nodiscard]] tuner::Job replayed_job(const tuner::Report& recording) const {
    tuner::Job job = job_on(workload_.given() ? workload_.requests() : tuner::recorded_requests(recording));
    const bool warm = recording.environment.warm_cache;
    if (app_.count("--cache") > 0 && job.settings.warm_cache != warm) {
      throw InputError(
          fmt::format("--cache: the recording was made with a {} cache", warm ? "warm" : "cold"));
    }
    job.settings.warm_cache = warm;
    job.settings.seed = recording.environment.seed;
    for (tuner::Request& request : job.requests) {
      if (request.workload.kernel) throw InputError("a kernel of your own cannot be replayed");
      if (request.range)
        throw InputError(
            "a range measures sizes that no report keeps, so it cannot be replayed; give one size, or no "
            "workload flags");
      if (request.configs.empty() && job.axes.none_given() && job.axes.configs.empty()) {
        request.configs = tuner::recorded_configs(recording, request.workload);
      }
    }
    return job;
  }

  void check_outputs() const {
    std::vector<std::string> taken = {replay_.value_or(""), workload_.suite_file()};
    for (const auto& output : {report_, header_}) {
      if (!output) continue;
      tuner::check_not_an_input(*output, taken);
      tuner::check_writable(*output);
    }
    if (report_ && header_ &&
        std::filesystem::weakly_canonical(std::filesystem::absolute(*report_)) ==
            std::filesystem::weakly_canonical(std::filesystem::absolute(*header_))) {
      throw InputError(fmt::format("-o and --header both name {}", *report_));
    }
    if (resume_ && !journal_path())
      throw InputError("--resume needs -o or --header with a file, beside which the journal lies");
  }

  void check_sources_are_kept(const std::vector<tuner::Request>& requests) const {
    for (const tuner::Request& request : requests) {
      const harness::KernelSpec kernel = request.workload.kernel.value_or(harness::KernelSpec{});
      const std::string header = request.workload.own_operator.value_or(harness::OperatorSpec{}).file;
      for (const auto& output : {report_, header_}) {
        if (output) tuner::check_not_an_input(*output, {kernel.file, kernel.source, header});
      }
    }
  }

  void check_files(const tuner::Job& job) const {
    for (const tuner::Request& request : job.requests) {
      const harness::Workload& workload = request.workload;
      for (const auto& output : {report_, header_}) {
        if (output) tuner::check_not_an_input(*output, {workload.input_file, workload.offsets_file});
      }
      // Without an input, only their lengths are used.
      const u64 reach = workload.input_file.empty() ? tuner::max_elements : workload.shape.back();
      if (!workload.offsets_file.empty()) harness::read_offsets(workload.offsets_file, reach);
    }
  }

  // None beside a device or a pipe, or a link such as /dev/stdout.
  [[nodiscard]] std::optional<std::string> journal_path() const {
    for (const auto& output : {report_, header_}) {
      std::error_code ignored;
      if (output && !output->starts_with("/dev/std") && !output->starts_with("/dev/fd/") &&
          !std::filesystem::is_other(*output, ignored)) {
        return *output + ".journal";
      }
    }
    return std::nullopt;
  }

  // The files first: a closed pipe on standard output must not cost the results.
  void write_outputs(const tuner::Report& report) const {
    if (report_) tuner::write_report(report, *report_);
    const bool has_winner =
        std::ranges::any_of(report.workloads, [](const auto& result) { return result.best.has_value(); });
    if (header_ && has_winner)
      tuner::write_file_atomically(*header_, tuner::render_header({&report, 1}, namespace_));
    if (header_ && !has_winner)
      fmt::print(stderr, "redtune: there is no winner, so {} is not written\n", *header_);
    fmt::print("{}", tuner::render_table(report));
  }

  const CLI::App& app_;
  WorkloadFlags workload_;
  SpaceFlags space_;
  CommonFlags common_;
  tuner::Job job_;
  double budget_s_ = tuner::unlimited;
  std::optional<std::string> replay_;
  std::optional<std::string> report_;
  std::optional<std::string> header_;
  std::string namespace_;
  bool resume_ = false;
};

const Registration<Tune> tune("tune", "Find the fastest correct config quickly");
const Registration<Tune> sweep("sweep", "Time every config in full");

}  // namespace
}  // namespace redtune::cli
