// redtune tune, and redtune sweep
#include <fmt/format.h>

#include <filesystem>

#include "runtime/compile/cache.hpp"
#include "runtime/compile/toolkit.hpp"
#include "runtime/files/npy.hpp"
#include "tuner/base/values.hpp"
#include "tuner/cli/command.hpp"
#include "tuner/cli/flags.hpp"
#include "tuner/cli/gpus.hpp"
#include "tuner/output/header.hpp"
#include "tuner/output/table.hpp"
#include "tuner/run/run.hpp"
#include "tuner/search/replay.hpp"
#include "tuner/search/screen.hpp"
#include "tuner/storage/files.hpp"
#include "tuner/storage/outputs.hpp"
#include "tuner/storage/report_json.hpp"

namespace redtune::cli {
namespace {

using Text = const std::string&;

tuner::Shard parse_shard(Text text) {
  const std::vector<std::string> parts = tuner::split(text, "/");
  if (parts.size() != 2) throw InputError(fmt::format("{} is not I/N, such as 2/8", tuner::in_quotes(text)));
  const u64 count = tuner::parse_count(parts[1], {1, 1'000'000});
  return {static_cast<u32>(tuner::parse_count(parts[0], {1, count})), static_cast<u32>(count)};
}

// Whether a report holds all that this command would measure on this GPU.
bool is_current(const tuner::Report& report, const tuner::Job& job, const Device& device) {
  return report.shard && report.shard->run_hash == job.identity->whole && report.device.name == device.name &&
         report.environment.command == command_line() && tuner::trouble_of(report) == tuner::Trouble::none;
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
    app.add_flag("--if-changed", if_changed_,
                 "Keep the shard's report if it is complete and nothing that it depends on has changed")
        ->group("Output")
        ->needs("--shard", "--output")
        ->excludes("--header");
  }

  [[nodiscard]] int run() const {
    const tuner::Budget budget(budget_s_);
    if (resume_ && !journal_path())
      throw InputError("--resume needs -o or --header with a file, beside which the journal lies");
    tuner::check_size(space_.axes());
    const std::optional<tuner::Report> recording =
        replay_ ? std::optional(tuner::read_report(*replay_)) : std::nullopt;
    tuner::Job job = recording ? replayed_job(*recording) : job_on(workload_.requests());
    if (!recording) check_files(job);
    check_outputs(identify(job, recording));
    if (recording && report_) tuner::check_no_loss(*report_, {.replayed = true}, true);

    Gpus gpus = recording ? Gpus(*recording) : Gpus(job.settings, common_.all_devices());
    if (if_changed_ && tuner::holds_a_report(*report_) &&
        is_current(tuner::read_report(*report_), job, gpus.measurers().front()->machine().device)) {
      fmt::print(stderr, "redtune: {} is up to date\n", *report_);
      return 0;
    }
    const auto resuming = if_changed_ ? Gpus::Resume::unless_stale : Gpus::Resume::always;
    if (const auto journal = journal_path())
      gpus.keep_journals(*journal, resume_ ? resuming : Gpus::Resume::never, job.identity->conditions);
    tuner::RunResult run = [&] {
      tuner::Progress progress(stderr);
      return tuner::run_job(job, gpus.measurers(), budget, progress, gpus.journals());
    }();
    run.report.replayed = recording.has_value();
    run.report.environment.command = command_line();
    const bool written = write_outputs(run.report);
    if (!run.unfinished) gpus.finish();
    return tuner::exit_status(run.trouble, written);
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

  // Gives the job its identity, and returns every file that it reads.
  std::vector<std::string> identify(tuner::Job& job, const std::optional<tuner::Report>& recording) const {
    std::vector<std::string> files;
    if (recording) {
      job.identity = tuner::identify(job, tuner::origin_of(*recording));
      files = {*replay_};
    } else {
      const SourceTree tree = load_sources(job.settings.kernel_dirs.front());
      job.identity = tuner::identify(job, {toolchain_of(tree), toolkit_folders()});
      files = tree.files;
    }
    files.push_back(workload_.suite_file());
    files.insert(files.end(), job.identity->files.begin(), job.identity->files.end());
    return files;
  }

  void check_outputs(const std::vector<std::string>& inputs) const {
    std::vector<tuner::OutputFile> outputs;
    if (report_) outputs.push_back({"-o", *report_, true});
    if (header_) outputs.push_back({"--header", *header_});
    for (const auto& output : {report_, header_}) {
      if (output && tuner::has_contents_to_lose(*output))
        outputs.push_back({"the spare file of " + *output, tuner::spare_path(*output), true});
    }
    if (const auto journal = journal_path()) outputs.push_back({"the journal", *journal});
    tuner::check_outputs(outputs, inputs);
  }

  static void check_files(const tuner::Job& job) {
    for (const tuner::Request& request : job.requests) {
      const harness::Workload& workload = request.workload;
      // Without an input, only their lengths are used.
      const u64 reach = workload.input_file.empty() ? tuner::max_elements : workload.shape.back();
      if (!workload.offsets_file.empty()) read_offsets(workload.offsets_file, reach);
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

  // The files first: a closed pipe on standard output must not cost the results. False if the report went
  // to its spare path.
  [[nodiscard]] bool write_outputs(const tuner::Report& report) const {
    const bool written = !report_ || tuner::write_unless_worse(report, *report_);
    if (header_) write_header(report, written);
    fmt::print("{}", tuner::render_table(report));
    return written;
  }

  // A header that is there gives way only to a complete one, whose report was written too.
  void write_header(const tuner::Report& report, bool report_written) const {
    if (std::ranges::none_of(report.workloads, [](const auto& result) { return result.best.has_value(); })) {
      fmt::print(stderr, "redtune: there is no winner, so {} is not written\n", *header_);
      return;
    }
    const bool complete = tuner::trouble_of(report) == tuner::Trouble::none;
    const bool keep = !(complete && report_written) && tuner::has_contents_to_lose(*header_);
    const std::string path = keep ? tuner::spare_path(*header_) : *header_;
    tuner::write_file_atomically(path, tuner::render_header({&report, 1}, namespace_));
    if (keep) fmt::print(stderr, "redtune: {} is kept; this header is {}\n", *header_, path);
    if (const std::string gaps = tuner::gaps_in({&report, 1}); !gaps.empty())
      fmt::print(stderr, "redtune: {} is incomplete: {}\n", path, gaps);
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
  bool if_changed_ = false;
};

const Registration<Tune> tune("tune", "Find the fastest correct config quickly");
const Registration<Tune> sweep("sweep", "Time every config in full");

}  // namespace
}  // namespace redtune::cli
