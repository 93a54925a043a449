#include "tuner/run.hpp"

#include <fmt/core.h>

#include <boost/crc.hpp>
#include <exception>
#include <thread>

#include "harness/catalog.hpp"
#include "tuner/built_in.hpp"
#include "tuner/describe.hpp"
#include "tuner/input/values.hpp"
#include "tuner/metrics.hpp"
#include "tuner/search/confirm.hpp"
#include "tuner/search/range.hpp"
#include "tuner/user/tune.hpp"
#include "tuner/worker/wire.hpp"

namespace redtune::tuner {

using harness::InputError;

namespace {

struct Task {
  u32 position = 0;  // In Job::requests.
  Journal* journal = nullptr;
  std::string key;  // In the journal.
  std::vector<WorkloadResult> results;
  std::exception_ptr error;
  Trouble trouble = Trouble::none;
};

// Beside a user's kernel, the launch axes are the kernel's, and the built-in variants get their usual ones.
Axes axes_of(const Job& job, const Request& request) {
  if (!request.configs.empty()) return {.configs = request.configs};
  if (!request.workload.kernel) return job.axes;
  return {.variants = job.axes.variants, .streams = job.axes.streams, .configs = job.axes.configs};
}

std::string spelling_of(const Axes& axes) {
  std::string text;
  for (const Variant variant : axes.variants) text += fmt::format(" {}", info(variant).name);
  for (const Dim3 block : axes.blocks) text += " block " + describe(block);
  for (const Grid grid : axes.grids) text += " grid " + describe(grid);
  for (const u32 bytes : axes.shared_bytes) text += fmt::format(" smem {}", bytes);
  for (const u32 streams : axes.streams) text += fmt::format(" streams {}", streams);
  for (const u32 bytes : axes.chunk_bytes) text += fmt::format(" chunk {}", bytes);
  for (const Config& config : axes.configs) text += ", " + describe(harness::candidate_of(config));
  return text;
}

std::string run_hash(const Job& job) {
  boost::crc_32_type crc;
  const auto add = [&crc](const std::string& text) { crc.process_bytes(text.data(), text.size() + 1); };
  add(fmt::format("{} {} {}", job.method.exhaustive, job.allow_nondeterministic, spelling_of(job.axes)));
  for (const Request& request : job.requests) {
    add(fmt::format("{} {}", workload_name(request.workload), request.range ? request.range->sizes.min : 0));
    add(spelling_of({.configs = request.configs}));
  }
  return fmt::format("{:08x}", crc.checksum());
}

// The hash leaves out what does not show in a workload's name, such as a kernel's spec.
std::string key_of(const Job& job, const std::string& hash, u32 position) {
  const Request& request = job.requests[position];
  return worker::encode(hash, position, request.workload, job.method.samples,
                        spelling_of(request.kernel_axes));
}

Trouble trouble_of(const WorkloadResult& result) {
  if (result.best) return Trouble::none;
  const auto any = [&](Verdict verdict) {
    return std::ranges::count(result.candidates, verdict, &CandidateResult::verdict) > 0;
  };
  if (any(Verdict::wrong) || any(Verdict::faulted) || any(Verdict::hung)) return Trouble::all_wrong;
  return any(Verdict::ok) ? Trouble::bad_input : Trouble::cannot_measure;
}

std::string summary_of(const WorkloadResult& result) {
  const std::string counts = fmt::format("{} of {} configs timed in {:.1f} s", configs_measured(result),
                                         result.candidates.size(), result.tuning_s);
  if (result.best) return fmt::format("{}: {:.2f} µs; {}", result.name, result.best->timing.time_us, counts);
  const auto first = std::ranges::find_if(result.candidates, [](const CandidateResult& candidate) {
    return candidate.verdict != Verdict::refused && candidate.verdict != Verdict::equivalent;
  });
  if (first == result.candidates.end()) return fmt::format("{}: no config is legal", result.name);
  return fmt::format("{}: no config may win, such as {}: {}", result.name, describe(first->config),
                     first->reason);
}

std::vector<WorkloadResult> tune_request(const Bench& bench, const Job& job, const Request& request) {
  const Axes axes = axes_of(job, request);
  if (request.range) return tune_range(bench, request.workload, *request.range, axes);
  if (request.workload.kernel) return tune_beside_built_ins(bench, job, request, axes);
  return {tune_workload(bench, request.workload, axes)};
}

void run_task(const Bench& bench, const Job& job, Task& task) {
  const Request& request = job.requests[task.position];
  try {
    if (task.results.empty()) {
      task.results = tune_request(bench, job, request);
      const bool won =
          std::ranges::all_of(task.results, [](const auto& result) { return result.best.has_value(); });
      if (won && task.journal != nullptr) task.journal->keep_finished(task.key, task.results);
    }
    for (const WorkloadResult& result : task.results) {
      task.trouble = std::max(task.trouble, trouble_of(result));
      bench.progress.say(summary_of(result));
    }
  } catch (const std::exception& error) {
    task.error = std::current_exception();
    task.trouble =
        dynamic_cast<const InputError*>(&error) != nullptr ? Trouble::bad_input : Trouble::cannot_measure;
    task.results = {{.name = workload_name(request.workload),
                     .workload = request.workload,
                     .problem = harness::problem_of(request.workload),
                     .warnings = {fmt::format("not measured: {}", error.what())}}};
    if (job.requests.size() > 1)
      bench.progress.say(task.results[0].name + ": " + task.results[0].warnings[0]);
  }
}

// A range is worth several single sizes.
double weight_of(const Request& request) { return request.range ? 10 : 1; }

void run_tasks(const Bench& bench, const Job& job, const std::vector<Task*>& tasks) {
  double weight_left = 0;
  for (const Task* task : tasks) weight_left += weight_of(job.requests[task->position]);
  for (Task* task : tasks) {
    const double weight = weight_of(job.requests[task->position]);
    run_task(bench.part(weight / weight_left), job, *task);
    weight_left -= weight;
  }
}

std::vector<Task> tasks_of(const Job& job, const DeviceLimits& device) {
  std::vector<Task> tasks;
  for (u32 position = 0; position < job.requests.size(); ++position) {
    const Request& request = job.requests[position];
    check_axes(axes_of(job, request), request.workload, device);
    if (!job.shard || position % job.shard->count + 1 == job.shard->index)
      tasks.push_back({.position = position});
  }
  return tasks;
}

harness::Machine common_machine(std::span<harness::Measurer* const> gpus) {
  harness::Machine machine = gpus.front()->machine();
  for (harness::Measurer* gpu : gpus.subspan(1)) {
    if (const std::string name = gpu->machine().device.name; name != machine.device.name) {
      throw InputError(
          fmt::format("one report is for one kind of GPU, but here are {} and {}; tune each with --device N, "
                      "and join the reports with 'redtune header'",
                      in_quotes(machine.device.name), in_quotes(name)));
    }
  }
  return machine;
}

RunResult collect(const Job& job, const harness::Machine& machine, std::vector<Task>& tasks) {
  RunResult run;
  Report& report = run.report;
  report.device = machine.device;
  report.environment = {.redtune_version = std::string(version),
                        .driver = machine.driver,
                        .toolkit = machine.toolkit,
                        .source_hash = machine.source_hashes.at(0),
                        .seed = job.settings.seed,
                        .warm_cache = job.settings.warm_cache};
  if (job.shard) report.shard = {job.shard->index, job.shard->count, run_hash(job), {}};
  for (Task& task : tasks) {
    run.trouble = std::max(run.trouble, task.trouble);
    run.unfinished = run.unfinished || task.error;
    for (WorkloadResult& result : task.results) {
      report.workloads.push_back(std::move(result));
      if (report.shard) report.shard->positions.push_back(task.position);
    }
  }
  return run;
}

}  // namespace

RunResult run_job(const Job& job, std::span<harness::Measurer* const> gpus, const Budget& budget,
                  Progress& progress, std::span<Journal* const> journals) {
  const harness::Machine machine = common_machine(gpus);
  const Rules rules = {machine.device, job.settings.warm_cache, job.allow_nondeterministic};
  std::vector<Task> tasks = tasks_of(job, rules.device.limits);
  std::vector<std::vector<Task*>> lanes(gpus.size());
  const std::string hash = run_hash(job);
  for (size_t i = 0; i < tasks.size(); ++i) {
    Task& task = tasks[i];
    const size_t lane = i % gpus.size();
    lanes[lane].push_back(&task);
    if (!journals.empty()) {
      task.journal = journals[lane];
      task.key = key_of(job, hash, task.position);
      task.results = task.journal->take_finished(task.key);
    }
    if (tasks.size() == 1 || !task.results.empty()) continue;
    const Request& request = job.requests[task.position];
    gpus[lane]->expect(request.workload,
                       variants_needed(axes_of(job, request), request.workload, rules.device.limits));
  }
  const auto run_lane = [&](size_t lane) {
    run_tasks({*gpus[lane], progress, rules, job.method, budget}, job, lanes[lane]);
  };
  {
    std::vector<std::jthread> others;
    for (size_t lane = 1; lane < gpus.size(); ++lane) others.emplace_back(run_lane, lane);
    run_lane(0);
  }
  if (!tasks.empty() && std::ranges::all_of(tasks, [](const Task& task) { return task.error != nullptr; })) {
    std::rethrow_exception(tasks.front().error);
  }
  return collect(job, machine, tasks);
}

}  // namespace redtune::tuner
